# Uses an installed Ledgerwood or, if LEDGERWOOD_GIT_URL is given, builds one from there.
cmake_minimum_required(VERSION 3.28)
project(failure_risk LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(LEDGERWOOD_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(ledgerwood GIT_REPOSITORY "${LEDGERWOOD_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(ledgerwood)
else()
  find_package(ledgerwood CONFIG REQUIRED)
endif()

add_executable(failure_risk failure_risk.cpp)
target_link_libraries(failure_risk PRIVATE ledgerwood::ledgerwood)
