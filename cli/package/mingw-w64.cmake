# The toolchain file for building 64-bit Windows programs on Linux. docs/install.md shows its use.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# The headers that spvt needs are the same for every system, so the host's own will do.
list(APPEND CMAKE_SYSTEM_PREFIX_PATH /usr/local /usr)
