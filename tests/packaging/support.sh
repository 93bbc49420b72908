# What the stages that use hashjit from outside share. Each runs from the repository's root.
# shellcheck shell=bash

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# expect TEXT COMMAND...
expect() {
  local output
  output=$("${@:2}") || fail "${*:2} exited with $?"
  [[ $output == "$1" ]] || fail "${*:2} printed '$output', not '$1'"
}

# Empties the stage's folder, and names it in `work`.
start_afresh() {
  work=$PWD/build-${0##*/}
  rm -rf "$work"
  mkdir "$work"
}

# Installs build/ and then moves it, which nothing installed may mind.
install_and_move() {
  cmake --install build --prefix "$work/first" >/dev/null
  prefix=$work/prefix
  mv "$work/first" "$prefix"
  libdir=$(dirname "$(find "$prefix" -name libhashjit.a)")
  export PKG_CONFIG_PATH=$libdir/pkgconfig
}

# Makes $work/repository of the working tree, so that a git URL leads to changes not yet committed too.
snapshot() {
  git init --quiet --bare "$work/repository"
  local git=(git --git-dir "$work/repository" --work-tree . -c user.name=snapshot -c user.email=)
  "${git[@]}" add --all
  "${git[@]}" commit --quiet --no-gpg-sign --no-verify --message snapshot
}

# check_only_runtimes FILE: the program or library loads nothing but the C and C++ runtimes.
check_only_runtimes() {
  local needed
  needed=$(objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }')
  if grep -vE '^(lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so|ld-linux)' <<<"$needed"; then fail "$1 needs those"; fi
}

abc_digest() { printf abc | sha256sum | cut -d ' ' -f 1; }

# check_notices FILE PACKAGE...: the file has each Debian package's whole notice, and each licence that it cites.
check_notices() {
  local notices package file
  notices=$(tr -d '[:space:]' <"$1")
  if grep 'was not found' "$1"; then fail "$1 has those gaps"; fi
  for package in "${@:2}"; do
    file=/usr/share/doc/$package/copyright
    for file in "$file" $(grep -oP '/usr/share/common-licenses/[\w.+-]*\w' "$file"); do
      [[ $notices == *"$(tr -d '[:space:]' <"$file")"* ]] || fail "$1 lacks $file"
    done
  done
}
