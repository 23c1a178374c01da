file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cuda/absent.cpp)
add_library(samebits_objects OBJECT ${sources})
samebits_compile_options(samebits_objects)
target_compile_features(samebits_objects PRIVATE cxx_std_20)
target_include_directories(samebits_objects PRIVATE . ../include)
set_source_files_properties(call/build_info.cpp c_api/boundary.cpp PROPERTIES COMPILE_DEFINITIONS
  "SAMEBITS_VERSION=\"${PROJECT_VERSION}\";SAMEBITS_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

set(dependencies Threads::Threads)
if(hwy_FOUND)
  list(APPEND dependencies hwy::hwy)
  set(fetched_objects)
else()
  # A fetched Highway goes into our libraries, so that they need nothing that is not installed.
  target_link_libraries(samebits_objects PRIVATE hwy)
  set(fetched_objects $<TARGET_OBJECTS:hwy>)
endif()
if(SAMEBITS_HAS_OPENMP)
  list(APPEND dependencies OpenMP::OpenMP_CXX)
endif()
if(SAMEBITS_HAS_CUDA)
  # The static runtime looks for the driver only when it is first used.
  list(APPEND dependencies CUDA::cudart_static)
  target_sources(samebits_objects PRIVATE cuda/runtime.cu)
  set_target_properties(samebits_objects PROPERTIES CUDA_RUNTIME_LIBRARY None)
  # CMake 3.25.1 does not know that nvcc has C++20, hence the flag.
  target_compile_options(samebits_objects PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 -fmad=false --expt-relaxed-constexpr --threads=0 -Xptxas=-warn-spills>)
else()
  target_sources(samebits_objects PRIVATE cuda/absent.cpp)
endif()
target_link_libraries(samebits_objects PRIVATE ${dependencies})

add_library(samebits_shared SHARED $<TARGET_OBJECTS:samebits_objects> ${fetched_objects})
add_library(samebits_static STATIC $<TARGET_OBJECTS:samebits_objects> ${fetched_objects})
foreach(library samebits_shared samebits_static)
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE ${dependencies})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME samebits LINKER_LANGUAGE CXX
                        CUDA_RUNTIME_LIBRARY None)
endforeach()
set_target_properties(samebits_shared PROPERTIES EXPORT_NAME samebits VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(samebits_static PROPERTIES EXPORT_NAME static)
if(NOT APPLE)
  # Hidden visibility alone would still export the standard library's templates.
  target_link_options(samebits_shared PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

add_library(samebits::samebits ALIAS samebits_shared)
add_library(samebits::static ALIAS samebits_static)
