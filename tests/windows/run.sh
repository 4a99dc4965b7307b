#!/usr/bin/env bash
# Builds for Windows, and tests that build under Wine against the Linux one in build/.
# Arguments go to CMake.

source "$(dirname "$0")/../setup.sh"

set_up x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32 wine:wine wine64
[[ -x build/spvt ]] || build build -DSPVT_BUILD_TESTS=OFF
cmake --build build --target spvt_cli >&2
build build-windows --toolchain cli/package/mingw-w64.cmake "$@"

# Wine reads file names by the locale. It needs neither .NET nor a browser here.
export SPVT_WINDOWS_BUILD=$PWD/build-windows WINEPREFIX=$PWD/build-windows/wine
export LC_ALL=C.UTF-8 WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe='
unset DISPLAY

# Wine takes seconds to start, so its services stay up. They would hold a test's pipes open.
say "Starting Wine"
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill' EXIT
{ wineserver --persistent && wineboot; } </dev/null &>build-windows/wine.log

say "File tests under Wine"
SPVT=$PWD/tests/windows/spvt tests/filetest.py --quick &
file_tests=$!
say "The command, the library and the package under Wine"
PYTHONPATH=tests python3 -B -m unittest discover -s tests/windows
wait $file_tests
