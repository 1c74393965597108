# Every library comes from the environment in environment/build.txt. The installed package reads this file too, since a
# program that links the static library needs them all.
macro(ledgerwood_needs package)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Ledgerwood needs ${package}, which was not found. ${LEDGERWOOD_REMEDY}")
  endif()
endmacro()

ledgerwood_needs(Arrow CONFIG)
ledgerwood_needs(CLI11 CONFIG)
ledgerwood_needs(CURL)
ledgerwood_needs(Eigen3 CONFIG)
ledgerwood_needs(FastFloat CONFIG)
ledgerwood_needs(fmt CONFIG)
ledgerwood_needs(highs CONFIG)
ledgerwood_needs(hwy CONFIG)
ledgerwood_needs(ICU COMPONENTS uc i18n)
ledgerwood_needs(indicators CONFIG)
ledgerwood_needs(inja CONFIG)
ledgerwood_needs(minizip CONFIG)
ledgerwood_needs(nanoflann CONFIG)
ledgerwood_needs(nlohmann_json CONFIG)
ledgerwood_needs(onnxruntime CONFIG)
ledgerwood_needs(Parquet CONFIG)
ledgerwood_needs(pugixml CONFIG)
ledgerwood_needs(simdjson CONFIG)
ledgerwood_needs(TBB CONFIG)
ledgerwood_needs(tomlplusplus CONFIG)
ledgerwood_needs(ZLIB)

# These have no CMake package.
foreach(library IN ITEMS freexl readstat svm)
  string(TOUPPER ${library}_LIBRARY location)
  find_library(${location} ${library})
  if(NOT ${location})
    message(FATAL_ERROR "Ledgerwood needs ${library}, which was not found. ${LEDGERWOOD_REMEDY}")
  elseif(NOT TARGET ledgerwood::${library})
    add_library(ledgerwood::${library} UNKNOWN IMPORTED)
    set_target_properties(ledgerwood::${library} PROPERTIES IMPORTED_LOCATION "${${location}}")
  endif()
endforeach()

set(LEDGERWOOD_PUBLIC_LIBRARIES fmt::fmt nlohmann_json::nlohmann_json)
set(LEDGERWOOD_PRIVATE_LIBRARIES
  Arrow::arrow_shared
  CURL::libcurl
  Eigen3::Eigen
  FastFloat::fast_float
  highs::highs
  hwy::hwy
  hwy::hwy_contrib
  ICU::i18n
  ICU::uc
  MINIZIP::minizip
  nanoflann::nanoflann
  onnxruntime::onnxruntime
  pantor::inja
  Parquet::parquet_shared
  pugixml::pugixml
  simdjson::simdjson
  TBB::tbb
  tomlplusplus::tomlplusplus
  ZLIB::ZLIB
  ledgerwood::freexl
  ledgerwood::readstat
  ledgerwood::svm
)

# Parsed once instead of once a file.
set(LEDGERWOOD_COMMON_HEADERS
  <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges> <span> <string>
  <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
