# Checks finished packages for pip, from outside the checkout. It needs support.sh, `work`, and micromamba.
# shellcheck shell=bash disable=SC2154

# make_python NAME ARGUMENT...: installs one of conda-forge's Pythons in $work/NAME.
make_python() { micromamba create --quiet --yes --prefix "$work/$1" --override-channels --channel conda-forge "${@:2}"; }

# check_source_archive ARCHIVE: leaves it unpacked in $work/source.
check_source_archive() {
  local folder
  mkdir "$work/source"
  tar --extract --file "$1" --directory "$work/source" --strip-components 1
  for folder in bench cli tests bindings/rust dependencies/zydis; do
    [[ ! -e $work/source/$folder ]] || fail "$1 has $folder, which its build doesn't need"
  done
}

# with_only_a_compiler COMMAND...
with_only_a_compiler() {
  local tool
  mkdir -p "$work/compiler"
  for tool in ar as g++ gcc ld ranlib strip uname; do
    ln -sf "$(command -v $tool)" "$work/compiler"
  done
  env -u HASHJIT_DEPENDENCIES -u CMAKE_GENERATOR PATH="$work/compiler" "$@"
}

# check_notices_of_wheel FOLDER: the wheel there has the whole licence of each library in the source archive.
check_notices_of_wheel() {
  local file notices name holder licence
  file=$(echo "$1"/hashjit-*.dist-info/licenses/THIRD-PARTY-NOTICES.txt)
  check_notices "$file"
  notices=$(tr -d '[:space:]' <"$file")
  for name in asmjit fmt nlohmann_json tomlplusplus utf8cpp; do
    licence=$(cat "$work/source/dependencies/$name"/LICENSE* | tr -d '[:space:]')
    [[ $notices == *"$licence"* ]] || fail "$file lacks the licence of $name"
  done
  # They wrote nanobind, robin-map and NumPy.
  for holder in "Wenzel Jakob" "Thibaut Goetghebuer-Planchon" "NumPy Developers"; do
    grep -q "Copyright.*$holder" "$file" || fail "$file doesn't name $holder"
  done
}

# check_wheel WHEEL PYTHON...: the wheel stands alone, and works under the Python that the command runs.
check_wheel() {
  local folder exports
  folder=$(mktemp --directory --tmpdir="$work" wheel.XXXXXX)
  python3 -m zipfile --extract "$1" "$folder"
  check_notices_of_wheel "$folder"

  exports=$(readelf --wide --dyn-syms "$folder"/hashjit/*.so | awk '$5 ~ /GLOBAL|WEAK|UNIQUE/ && $7 != "UND" { print $8 }')
  [[ $exports == PyInit__native ]] || fail "$1 exports $exports"
  if readelf --dynamic "$folder"/hashjit/*.so | grep -E 'NEEDED|R(UN)?PATH' |
    grep -vE '\[(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so'; then
    fail "$1 needs those from outside"
  fi

  cp tests/packaging/digest.py "$folder"
  expect "$(abc_digest)" env --chdir="$folder" HASHJIT_STRICT=1 "${@:2}" -E digest.py
}

# check_tags WHEEL PYTHON: the wheel keeps what its name promises. That Python has auditwheel and abi3audit.
check_tags() {
  local report
  [[ $1 == *-cp312-abi3-manylinux_2_28_* ]] || fail "$1 has other tags than we publish"
  "$2" -m abi3audit --strict "$1"
  report=$("$2" -m auditwheel show "$1" | tr '\n' ' ')
  if ! [[ $report =~ following\ platform\ tag:\ \"manylinux_2_([0-9]+)_ ]] || ((BASH_REMATCH[1] > 28)); then
    fail "$report"
  fi
}
