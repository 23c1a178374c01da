if(SAMEBITS_FUZZ)
  add_subdirectory(fuzz)
endif()
if(NOT SAMEBITS_TESTS)
  return()
endif()

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_library(samebits_host_driver_objects OBJECT cpp/host_driver.cpp)
samebits_compile_options(samebits_host_driver_objects)
target_include_directories(samebits_host_driver_objects PRIVATE ../src)
target_link_libraries(samebits_host_driver_objects PRIVATE samebits::static GTest::gtest)
add_library(samebits_host_driver MODULE EXCLUDE_FROM_ALL $<TARGET_OBJECTS:samebits_host_driver_objects>)
target_link_libraries(samebits_host_driver PRIVATE samebits::static)

add_executable(samebits_tests
  cpp/c_api_test.cpp cpp/checks_test.cpp cpp/cuda_test.cpp cpp/environment_test.cpp
  $<TARGET_OBJECTS:samebits_host_driver_objects> cpp/kernels_test.cpp cpp/known_answers_test.cpp cpp/launches_test.cpp
  cpp/sampling_test.cpp cpp/scenarios.cpp
  cpp/streams_test.cpp cpp/support.cpp)
samebits_compile_options(samebits_tests)
target_include_directories(samebits_tests PRIVATE ../src)
target_include_directories(samebits_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_link_libraries(samebits_tests PRIVATE samebits::static GTest::gtest_main nlohmann_json::nlohmann_json)
if(SAMEBITS_PRECOMPILE)
  target_precompile_headers(samebits_tests PRIVATE <gtest/gtest.h> <nlohmann/json.hpp>)
endif()
if(SAMEBITS_HAS_CUDA AND TARGET CUDA::curand)
  target_sources(samebits_tests PRIVATE cpp/curand_test.cpp)
  target_include_directories(samebits_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

include(GoogleTest)
gtest_discover_tests(samebits_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                     DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
