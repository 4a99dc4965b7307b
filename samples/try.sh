#!/usr/bin/env bash
# Installs what is missing, builds spvt, and takes a shader to IR and back.

source "$(dirname "$0")/../tests/setup.sh"

show() {
  say "$*"
  "$@"
}

set_up
if [[ -e build/CTestTestfile.cmake ]]; then
  build build
else
  build build -DSPVT_BUILD_TESTS=OFF
fi

show glslangValidator -V --quiet --target-env vulkan1.1 samples/collatz.comp -o build/collatz.spv
show build/spvt lower build/collatz.spv -o build/collatz.spvt
show build/spvt lift build/collatz.spvt -o build/collatz.lifted.spv
show spirv-val --target-env vulkan1.1 build/collatz.lifted.spv
show build/spvt lower build/collatz.lifted.spv
say "The round trip is valid. Edit build/collatz.spvt and lift it again, or see build/spvt --help."
