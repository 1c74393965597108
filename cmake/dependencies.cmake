# Every library comes from the environment in environment/build.txt.
find_package(Arrow CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(CURL REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(highs CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(indicators CONFIG REQUIRED)
find_package(inja CONFIG REQUIRED)
find_package(minizip CONFIG REQUIRED)
find_package(nanoflann CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(onnxruntime CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(FREEXL_LIBRARY freexl REQUIRED)
find_library(READSTAT_LIBRARY readstat REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

# plotly.js ships inside the Python package.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND "/lib/python3*/site-packages/plotly/package_data" OUTPUT_VARIABLE plotly_patterns)
file(GLOB plotly_folders ${plotly_patterns})
find_file(LEDGERWOOD_PLOTLY plotly.min.js HINTS ${plotly_folders} REQUIRED NO_CACHE)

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
  ${FREEXL_LIBRARY}
  ${READSTAT_LIBRARY}
  ${SVM_LIBRARY}
)

# Parsed once instead of once a file.
set(LEDGERWOOD_COMMON_HEADERS
  <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges> <span> <string>
  <unordered_map> <vector> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
