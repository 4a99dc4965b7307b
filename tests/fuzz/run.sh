#!/usr/bin/env bash
# Fuzzes under ASan and UBSan until the first finding, or for a number of seconds (default 1200).
# The corpus grows in build-fuzz/corpus/, and findings go to build-fuzz/findings/.

if [[ ${1:-} != binary && ${1:-} != text ]]; then
  echo "usage: $0 binary|text [SECONDS [LIBFUZZER_OPTION...]]" >&2
  exit 2
fi
source "$(dirname "$0")/../setup.sh"

set_up clang:clang libclang-rt-dev llvm-symbolizer:llvm libcmocka-dev libvulkan-dev
flags="-O2 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
flags+=" -fno-sanitize-coverage=trace-cmp" # it halves the speed, and the mutators do not use it
CC=clang build build-fuzz -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="$flags" -DSPVT_BUILD_FUZZERS=ON
SPVT_BUILD_DIR=build-fuzz python3 -B tests/fuzz/seeds.py build-fuzz/corpus

mkdir -p build-fuzz/findings
UBSAN_OPTIONS=print_stacktrace=1 exec "build-fuzz/tests/fuzz/fuzz_$1" "build-fuzz/corpus/$1" \
  -max_total_time="${2:-1200}" -max_len=16384 -timeout=10 -artifact_prefix=build-fuzz/findings/ \
  "${@:3}"
