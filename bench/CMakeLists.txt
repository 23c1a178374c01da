samebits_require(benchmark 1.7 google/benchmark v1.9.1)

add_executable(samebits_bench kernels.cpp)
samebits_compile_options(samebits_bench)
target_include_directories(samebits_bench PRIVATE ../src)
target_link_libraries(samebits_bench PRIVATE samebits::static benchmark::benchmark)
