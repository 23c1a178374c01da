file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cuda/absent.cpp)
add_library(samebits_objects OBJECT ${sources})
samebits_compile_options(samebits_objects)
target_compile_features(samebits_objects PRIVATE cxx_std_20)
target_include_directories(samebits_objects PRIVATE . ../include)
set_source_files_properties(call/build_info.cpp c_api/boundary.cpp PROPERTIES COMPILE_DEFINITIONS
  "SAMEBITS_VERSION=\"${PROJECT_VERSION}\";SAMEBITS_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

if(SAMEBITS_PRECOMPILE)
  target_precompile_headers(samebits_objects PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/src/precompiled.hpp>")
  # GCC 12 crashes on Arm's vector headers after a precompiled one.
  set_source_files_properties(cpu/vector_kernels.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()

target_compile_definitions(samebits_objects PRIVATE SAMEBITS_BUILDING)
# Only Highway's headers are used.
target_include_directories(samebits_objects SYSTEM PRIVATE
  $<TARGET_PROPERTY:$<IF:$<BOOL:${hwy_FOUND}>,hwy::hwy,hwy>,INTERFACE_INCLUDE_DIRECTORIES>)

set(dependencies Threads::Threads)
if(SAMEBITS_HAS_OPENMP)
  list(APPEND dependencies OpenMP::OpenMP_CXX)
endif()
if(SAMEBITS_HAS_CUDA)
  # The static runtime looks for the driver only when it is first used.
  list(APPEND dependencies CUDA::cudart_static)
  target_sources(samebits_objects PRIVATE cuda/runtime.cu)
  set_target_properties(samebits_objects PROPERTIES CUDA_RUNTIME_LIBRARY None)
  # CMake 3.25.1 does not know that nvcc has C++20, hence the flag. The float flags outrank a parent
  # project's --use_fast_math.
  target_compile_options(samebits_objects PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -fmad=false --ftz=false --prec-sqrt=true --prec-div=true>
    $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr --threads=0 -Xptxas=-warn-spills>)
else()
  target_sources(samebits_objects PRIVATE cuda/absent.cpp)
endif()
target_link_libraries(samebits_objects PRIVATE ${dependencies})

add_library(samebits_shared SHARED $<TARGET_OBJECTS:samebits_objects>)
add_library(samebits_static STATIC $<TARGET_OBJECTS:samebits_objects>)
foreach(library samebits_shared samebits_static)
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${dependencies})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME samebits LINKER_LANGUAGE CXX
                        CUDA_RUNTIME_LIBRARY None)
endforeach()
set_target_properties(samebits_shared PROPERTIES EXPORT_NAME samebits VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(samebits_static PROPERTIES EXPORT_NAME static)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # Hidden visibility alone would still export the standard library's templates.
  configure_file(exports.map.in exports.map @ONLY)
  target_link_options(samebits_shared PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
endif()
if(LINUX AND SAMEBITS_INSTALL)
  # C programs that were linked to 0.1 ask for this name. It has no C++, whose ABI has changed.
  add_library(samebits_0_1 SHARED $<TARGET_OBJECTS:samebits_objects>)
  target_link_libraries(samebits_0_1 PRIVATE ${dependencies})
  target_link_options(samebits_0_1 PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports-0.1.map")
  set_target_properties(samebits_0_1 PROPERTIES OUTPUT_NAME samebits SUFFIX .so.0.1
                        LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None)
  install(TARGETS samebits_0_1)
endif()

add_library(samebits::samebits ALIAS samebits_shared)
add_library(samebits::static ALIAS samebits_static)
