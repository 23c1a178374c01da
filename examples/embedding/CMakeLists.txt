cmake_minimum_required(VERSION 3.25)
project(embedding C CXX)

if(SAMEBITS_SOURCE)
  add_subdirectory(${SAMEBITS_SOURCE} samebits)
else()
  # Without the component there is only the shared library, samebits::samebits.
  find_package(samebits REQUIRED COMPONENTS static)
endif()

enable_testing()
foreach(library samebits static)
  foreach(language c cpp)
    add_executable(noise_${language}_${library} noise.${language})
    target_link_libraries(noise_${language}_${library} PRIVATE samebits::${library})
    add_test(NAME noise_${language}_${library} COMMAND noise_${language}_${library})
  endforeach()
endforeach()
