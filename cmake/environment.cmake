# Finds the environment, or stops before anything is compiled and names the command that makes one.
file(STRINGS "${PROJECT_SOURCE_DIR}/environment/build.txt" packages REGEX "^[^#]")
list(TRANSFORM packages REPLACE "^(.*[<>*].*)$" "'\\1'")
list(JOIN packages " " packages)
# pyarrow: PyPI's has its own libarrow, which the loader could take for the environment's.
set(LEDGERWOOD_REMEDY "This command supplies the compiler and every library:
  conda create --name ledgerwood --override-channels --channel conda-forge python=3.13 pip pyarrow ${packages}
Then run `conda activate ledgerwood` and try again. mamba and micromamba take the same arguments.")

if(DEFINED ENV{CONDA_PREFIX})
  # Last, but ahead of the system's ICU and zlib, whose headers would not match the environment's libraries.
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()

# plotly.js ships inside the Python package.
list(TRANSFORM CMAKE_PREFIX_PATH APPEND "/lib/python3*/site-packages/plotly/package_data" OUTPUT_VARIABLE plotly_patterns)
file(GLOB plotly_folders ${plotly_patterns} "")
find_file(LEDGERWOOD_PLOTLY plotly.min.js HINTS ${plotly_folders} NO_CACHE)
if(NOT LEDGERWOOD_PLOTLY)
  message(FATAL_ERROR "Ledgerwood's build environment was not found. ${LEDGERWOOD_REMEDY}")
endif()
