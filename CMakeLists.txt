cmake_minimum_required(VERSION 3.28)
project(ledgerwood VERSION 0.1.0 LANGUAGES NONE)

include(cmake/environment.cmake)
enable_language(CXX)

option(LEDGERWOOD_TESTS "Build the unit tests" OFF)
option(LEDGERWOOD_PYTHON "Build the Python module" OFF)
option(LEDGERWOOD_FOLDER_UNITS "Compile each folder as one unit: a quicker first build, and slower edits" ON)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The hot loops are vectorised explicitly, so -O3 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Contraction is off so that a result does not depend on which expressions the compiler chose to fuse.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)

include(cmake/dependencies.cmake)
include(cmake/folder_units.cmake)

# Programs find the environment's libraries wherever they are run from, built or installed.
cmake_path(GET FREEXL_LIBRARY PARENT_PATH CMAKE_INSTALL_RPATH)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(ledgerwood-core STATIC ${library_sources})
add_library(ledgerwood::ledgerwood ALIAS ledgerwood-core)
target_include_directories(ledgerwood-core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:include>)
target_compile_features(ledgerwood-core PUBLIC cxx_std_23)
target_link_libraries(ledgerwood-core PUBLIC ${LEDGERWOOD_PUBLIC_LIBRARIES} PRIVATE ${LEDGERWOOD_PRIVATE_LIBRARIES})
# Kernels are compiled for AVX-512, AVX2 and the baseline. Each further target would lengthen the build for little.
target_compile_definitions(ledgerwood-core PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")
# Another project may name no build type. Unoptimised, the kernels are far too slow, and GCC rejects Eigen after fmt.
target_compile_options(ledgerwood-core PRIVATE $<$<CONFIG:>:-O2> $<$<CONFIG:Debug>:-Og>)
target_precompile_headers(ledgerwood-core PRIVATE ${LEDGERWOOD_COMMON_HEADERS})
set_source_files_properties(src/ledgerwood/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS LEDGERWOOD_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(src/ledgerwood/report/assets.cpp PROPERTIES
  COMPILE_DEFINITIONS LEDGERWOOD_PLOTLY="${LEDGERWOOD_PLOTLY}" SKIP_PRECOMPILE_HEADERS ON)
compile_by_folder(ledgerwood-core)
# The fuzzer in tests/fuzz keeps the inputs that reach new code in these folders.
if(CMAKE_BUILD_TYPE STREQUAL "Sanitize")
  foreach(folder IN ITEMS accounting io table text)
    set_source_files_properties("${PROJECT_BINARY_DIR}/CMakeFiles/ledgerwood-core.dir/Unity/unity_${folder}_cxx.cxx"
      PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-pc)
  endforeach()
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(ledgerwood ${cli_sources})
target_link_libraries(ledgerwood PRIVATE ledgerwood-core CLI11::CLI11 indicators::indicators)
compile_by_folder(ledgerwood)

if(LEDGERWOOD_PYTHON)
  add_subdirectory(python)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(ledgerwood PROPERTIES EXCLUDE_FROM_ALL ON)
elseif(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

add_executable(ledgerwood-bench EXCLUDE_FROM_ALL bench/engine.cpp)
target_link_libraries(ledgerwood-bench PRIVATE ledgerwood-core hwy::hwy)

if(LEDGERWOOD_TESTS)
  find_package(GTest CONFIG REQUIRED)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/*.cpp)
  add_executable(ledgerwood-tests ${test_sources})
  target_include_directories(ledgerwood-tests PRIVATE tests)
  target_compile_definitions(ledgerwood-tests PRIVATE LEDGERWOOD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # The time goes in the library under test; optimising the tests themselves would triple their build.
  target_compile_options(ledgerwood-tests PRIVATE $<$<CONFIG:Release>:-O0>)
  target_link_libraries(ledgerwood-tests PRIVATE ledgerwood-core highs::highs hwy::hwy GTest::gmock GTest::gtest_main)
  target_precompile_headers(ledgerwood-tests PRIVATE ${LEDGERWOOD_COMMON_HEADERS} <gmock/gmock.h>)
  compile_by_folder(ledgerwood-tests)
endif()
