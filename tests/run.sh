#!/usr/bin/env bash
# Installs what is missing, builds in build/ and runs every test. Arguments go to CMake.

source "$(dirname "$0")/setup.sh"

set_up "${TEST_NEEDS[@]}"
build build -DSPVT_BUILD_TESTS=ON "$@"
run_tests build
