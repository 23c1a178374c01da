add_executable(samebits_fuzz fuzz.cpp)
samebits_compile_options(samebits_fuzz)
target_link_libraries(samebits_fuzz PRIVATE samebits_formats)
target_compile_options(samebits_fuzz PRIVATE -fsanitize=fuzzer-no-link)
target_link_options(samebits_fuzz PRIVATE -fsanitize=fuzzer)

# libFuzzer writes to the first folder only.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus)
add_test(NAME fuzz
  COMMAND samebits_fuzz corpus ${CMAKE_CURRENT_SOURCE_DIR}/seeds
          -dict=${CMAKE_CURRENT_SOURCE_DIR}/dictionary.txt
          -max_total_time=20 -max_len=1024 -malloc_limit_mb=32 -timeout=10 -print_final_stats=1
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
