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

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Code for 8.0 runs on every 8.x, and the driver compiles 9.0's PTX for later cards.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(STATUS "samebits: no CUDA back end, as nvcc ${CMAKE_CUDA_COMPILER_VERSION} lacks C++20")
  return()
endif()
find_package(CUDAToolkit REQUIRED)
set(SAMEBITS_HAS_CUDA ON)
