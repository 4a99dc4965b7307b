# Installs what is missing and builds. Sourced by samples/try.sh, tests/run.sh and .ci/run.
#
# SPIR-V headers and tools are the newest that the machine can get: those of a Vulkan SDK, else
# conda-forge's in .deps/, else apt's. Everything else comes from apt.
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Each is an apt package, or PROGRAM:PACKAGE where that program on PATH will do.
BUILD_NEEDS=(cc:gcc libc6-dev cmake:cmake ninja:ninja-build python3:python3 libxxhash-dev)
TEST_NEEDS=(
  libcmocka-dev libvulkan-dev mesa-vulkan-drivers spirv-cross:spirv-cross
  chromium:chromium dot:graphviz git:git strace:strace
  c++:g++ clang:clang libclang-rt-dev make:make pkg-config:pkg-config
  clang-15:clang-15 llvm-spirv-15:llvm-spirv-15
  dpkg-shlibdeps:dpkg-dev file:file groff:groff-base
)

say() {
  echo "==> $*" >&2
}

has() {
  command -v "$1" >/dev/null
}

is_present() {
  if [[ $1 == *:* ]]; then
    has "${1%%:*}"
  else
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null
  fi
}

apt_install() {
  local need missing=() as_root=()
  for need in "$@"; do
    is_present "$need" || missing+=("${need#*:}")
  done
  ((${#missing[@]})) || return 0
  if ! has apt-get; then
    say "No apt here. Going on, but this system needs its own builds of: ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)); then
    has sudo || { say "No sudo here. As root, run: apt-get install ${missing[*]}" && exit 1; }
    as_root=(sudo)
  fi
  say "Installing with apt: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_install NAME PACKAGE...: makes the environment .deps/NAME once, and puts it on PATH.
conda_install() {
  local prefix=$PWD/.deps/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    has micromamba || return 1
    say "Installing from conda-forge into ${prefix#"$PWD/"}: $*"
    rm -rf "$prefix"
    micromamba create -q -y -r "$PWD/.deps/cache" -p "$prefix" \
      --override-channels -c conda-forge "$@" >&2 || { rm -rf "$prefix" && return 1; }
    echo "$*" >"$prefix/.packages"
  fi
  export PATH=$prefix/bin:$PATH
}

install_spirv_tools() {
  if [[ -n ${VULKAN_SDK:-} && -x $VULKAN_SDK/bin/spirv-val ]]; then
    say "Using the Vulkan SDK in $VULKAN_SDK"
    export PATH=$VULKAN_SDK/bin:$PATH
    spirv_prefix=$VULKAN_SDK
  elif conda_install spirv spirv-headers spirv-tools glslang; then
    spirv_prefix=$PWD/.deps/spirv
  else
    say "No Vulkan SDK, and nothing from micromamba: using the system's SPIR-V tools"
    apt_install spirv-headers spirv-val:spirv-tools glslangValidator:glslang-tools
    spirv_prefix=
  fi
}

# set_up [NEED...]: what a build needs, and those too.
set_up() {
  apt_install "${BUILD_NEEDS[@]}" "$@"
  install_spirv_tools
}

# build FOLDER [CMAKE_OPTION...]
build() {
  say "Building in $1/"
  CMAKE_GENERATOR=Ninja cmake --log-level=WARNING -DCMAKE_PREFIX_PATH="$spirv_prefix" -B "$@" >&2
  cmake --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)" >&2
}

run_tests() {
  ctest --test-dir "$1" --parallel "$(getconf _NPROCESSORS_ONLN)" --output-on-failure \
    --no-tests=error
}
