# Checks that the installed Python package stands alone. It needs support.sh and `work`.
# shellcheck shell=bash disable=SC2154

# Makes a rival of each of the system's libraries, with its SONAME and with functions that all trap.
make_rivals() {
  local name library soname
  mkdir "$work/rivals"
  for name in "$@"; do
    library=$(cc -print-file-name="$name.so")
    soname=$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')
    nm --dynamic --defined-only "$library" | awk '$2 == "T" { print "void " $3 "(void) { __builtin_trap(); }" }' |
      cc -x c -shared -fPIC -Wl,-soname,"$soname" -o "$work/rivals/$soname" -
  done
}

# The rivals hide the system's copies from the loader. Being preloaded, they also offer their symbols first.
among_rivals() (
  ulimit -c 0
  LD_LIBRARY_PATH=$work/rivals LD_PRELOAD=$(echo "$work"/rivals/*) exec "$@"
)

# check_wheel PYTHON
check_wheel() {
  local site carried notices holder unprotected
  site=$("$1" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')

  # A library that is new here needs a notice, and a place in build_backend.py's CARRIED_SYMBOL.
  carried=$(cd "$site/hashjit.libs" && printf '%s\n' * | sed 's/-.*//' | xargs)
  [[ $carried == "libfmt libtomlplusplus" ]] || fail "the wheel carries $carried"
  if ldd "$site"/hashjit/*.so | grep -vF "=> $site/" | grep -vE '(vdso|ld-linux.*|lib(c|m|gcc_s|stdc\+\+))\.so'; then
    fail "the package needs those libraries from outside"
  fi

  make_rivals libfmt libtomlplusplus
  unprotected='import ctypes; ctypes.CDLL("build/libhashjit.so").hashjit_compile(b"sha256,rounds=0", None, bytes(8))'
  if (among_rivals "$1" -c "$unprotected" || exit 1) &>/dev/null; then fail "the rivals stop nothing"; fi
  expect "$(abc_digest)" among_rivals "$1" -B tests/packaging/digest.py

  notices=$(echo "$site"/hashjit-*.dist-info/licenses/THIRD-PARTY-NOTICES.txt)
  check_notices "$notices" libasmjit-dev libfmt-dev libtomlplusplus-dev libutfcpp-dev nlohmann-json3-dev
  # They wrote nanobind, robin-map and NumPy.
  for holder in "Wenzel Jakob" "Thibaut Goetghebuer-Planchon" "NumPy Developers"; do
    grep -q "Copyright.*$holder" "$notices" || fail "$notices doesn't name $holder"
  done
}
