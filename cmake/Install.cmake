include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/samebits)
install(TARGETS samebits_shared EXPORT samebits-shared)
install(TARGETS samebits_static EXPORT samebits-static)
install(EXPORT samebits-shared NAMESPACE samebits:: DESTINATION ${package_dir})
install(EXPORT samebits-static NAMESPACE samebits:: DESTINATION ${package_dir})
install(DIRECTORY include/samebits TYPE INCLUDE)
if(SAMEBITS_CLI)
  install(TARGETS samebits_cli)
endif()

configure_file(cmake/samebits-config.cmake.in samebits-config.cmake @ONLY)
write_basic_package_version_file(samebits-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/samebits-config.cmake
              ${PROJECT_BINARY_DIR}/samebits-config-version.cmake DESTINATION ${package_dir})

# What a static link needs beside the archive.
set(private_libs "-lstdc++ -lm -pthread")
if(SAMEBITS_HAS_OPENMP)
  string(APPEND private_libs " ${OpenMP_CXX_FLAGS}")
endif()
if(SAMEBITS_HAS_CUDA)
  string(APPEND private_libs " -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt")
endif()
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/samebits.pc.in samebits.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/samebits.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
