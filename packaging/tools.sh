# Fetches the pinned tools that make the packages, once, and puts them on the PATH. Run from the repository's root.
# shellcheck shell=bash
tools=$PWD/build-dist/tools
mkdir -p "$tools"

# once NAME COMMAND...: fills $tools/NAME, unless the same command has done so.
once() (
  flock 9
  if grep -qsxF -- "${*:2}" "$tools/$1.made"; then return; fi
  rm -rf "${tools:?}/$1" "$tools/$1.made"
  "${@:2}"
  echo "${*:2}" >"$tools/$1.made"
) 9>"$tools/$1.lock"

use_dependencies() {
  export HASHJIT_DEPENDENCIES=$PWD/build-dependencies
  packaging/dependencies "$HASHJIT_DEPENDENCIES"
}

# packaging/glibc.txt names this glibc.
use_conda_gcc() {
  once gcc micromamba create --yes --quiet --prefix "$tools/gcc" --override-channels --channel conda-forge \
    gxx_impl_linux-{64,aarch64}=14.3.0 sysroot_linux-{64,aarch64}=2.28
  PATH=$PATH:$tools/gcc/bin
}

pip_install_into() {
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile "${@:2}"
}

# Also names zig's folder in `zig`.
use_zig() {
  once zig pip_install_into "$tools/zig" ziglang==0.17.1
  zig=$(echo "$tools"/zig/lib/python3*/site-packages/ziglang)
  PATH=$zig:$PATH
}
