find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_STRIP_TRAILING_WHITESPACE OUTPUT_VARIABLE nanobind_ROOT COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

add_compile_options(-Wno-shadow)  # nanobind is compiled here too
file(GLOB module_sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${module_sources})
target_link_libraries(_core PRIVATE ledgerwood-core)
compile_by_folder(_core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION ledgerwood)
  install(TARGETS ledgerwood RUNTIME DESTINATION ledgerwood/bin)
  install(PROGRAMS bin/ledgerwood DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  # Beside the Python sources, so that an edit to them needs no build.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/ledgerwood")
endif()
