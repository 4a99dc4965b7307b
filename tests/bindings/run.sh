#!/usr/bin/env bash
# Tests the packages for Python and Rust, and the examples in their docs. Installs what is missing,
# and uses the build in build/.

source "$(dirname "$0")/../setup.sh"

set_up git:git
conda_install python python pip scikit-build-core numpy mypy ||
  { say "pip, scikit-build-core and NumPy come from micromamba" && exit 1; }
export CMAKE_PREFIX_PATH=$spirv_prefix
[[ -f build/CMakeCache.txt ]] || build build -DSPVT_BUILD_TESTS=OFF
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)" --target spvt_cli spvt_rust

say "pip and cargo, from a git URL"
PYTHONPATH=$PWD/tests python -B -m unittest bindings.test_packages
