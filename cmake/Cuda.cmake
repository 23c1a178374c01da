# Sets SAMEBITS_HAS_CUDA, and enables the language where nvcc 12 or later is found.

set(SAMEBITS_HAS_CUDA OFF)
if(NOT SAMEBITS_CUDA)
  return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

# Enabling the language already compiles for the architectures, so the version must be known first.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_text)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" nvcc_text "${nvcc_text}")
set(nvcc_version "${CMAKE_MATCH_1}")
if(NOT nvcc_version VERSION_GREATER_EQUAL 12)
  message(STATUS "samebits: no CUDA back end, as it needs nvcc 12 or later, and found '${nvcc_version}'")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Code for x.0 runs on every x.y. PTX serves later cards, but only with a driver as new as nvcc.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  if(nvcc_version VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
  endif()
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(SAMEBITS_HAS_CUDA ON)
