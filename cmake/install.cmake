# `cmake --install`: the command, the static library and its headers, and the package that find_package reads.
include(CMakePackageConfigHelpers)

set_target_properties(ledgerwood-core PROPERTIES EXPORT_NAME ledgerwood)
install(TARGETS ledgerwood RUNTIME DESTINATION bin)
install(TARGETS ledgerwood-core EXPORT ledgerwood-targets ARCHIVE DESTINATION lib)
install(DIRECTORY src/ledgerwood DESTINATION include FILES_MATCHING PATTERN "*.h")
install(EXPORT ledgerwood-targets NAMESPACE ledgerwood:: DESTINATION lib/cmake/ledgerwood)

configure_file(cmake/ledgerwood-config.cmake.in ledgerwood-config.cmake @ONLY)
write_basic_package_version_file(ledgerwood-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/dependencies.cmake "${PROJECT_BINARY_DIR}/ledgerwood-config.cmake"
              "${PROJECT_BINARY_DIR}/ledgerwood-config-version.cmake"
        DESTINATION lib/cmake/ledgerwood)
