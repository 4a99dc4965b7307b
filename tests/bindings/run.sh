#!/usr/bin/env bash
# Tests the packages for Python and Rust, and the examples in their docs. Installs what is missing,
# and uses the build in build/.

source "$(dirname "$0")/../setup.sh"

set_up git:git make:make
{ cargo clippy --version && cargo fmt --version; } &>/dev/null || conda_install rust rust ||
  { say "No cargo with clippy and rustfmt here, and no micromamba to install them" && exit 1; }
conda_install python python pip scikit-build-core numpy mypy ||
  { say "pip, scikit-build-core and NumPy come from micromamba" && exit 1; }
export CMAKE_PREFIX_PATH=$spirv_prefix
[[ -f build/CMakeCache.txt ]] || build build -DSPVT_BUILD_TESTS=OFF
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)" --target spvt_cli spvt_rust

say "The crate: rustfmt, clippy, rustdoc and its tests"
(
  export SPVT_PREBUILT=$PWD/build CARGO_TARGET_DIR=$PWD/build/cargo RUSTDOCFLAGS=-Dwarnings
  git ls-files -z '*.rs' | xargs -0 rustfmt --check --edition 2021
  cd ir/bindings/rust
  cargo clippy --quiet --locked --all-targets -- -D warnings
  cargo doc --quiet --locked
  cargo test --quiet --locked
)

say "pip and cargo, from a git URL"
PYTHONPATH=$PWD/tests python -B -m unittest bindings.test_packages
