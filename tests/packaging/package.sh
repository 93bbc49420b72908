# What the stages that try a package of packaging/dist share. They source support.sh first.
# shellcheck shell=bash disable=SC2034
checkout=$PWD

# The packages are made on x86-64 alone.
skip_unless_x86_64() {
  [[ $(uname -m) != x86_64 ]] || return 0
  echo "SKIPPED: $1: its compiler doesn't run on $(uname -m)"
  exit 0
}

skip_without_micromamba() {
  if command -v micromamba >/dev/null; then return; fi
  echo "SKIPPED: $1: there is no micromamba to install its compiler with"
  exit 0
}

# take_package SYSTEM NOTICE...: makes the package, names its build in `build`, and goes to a copy outside the checkout.
take_package() {
  local notice
  build=$checkout/build-trial/$1
  "$checkout/packaging/dist" --trial "$1"
  if [[ -z ${outside:-} ]]; then
    outside=$(mktemp --directory)
    trap 'rm -rf "$outside"' EXIT
  fi
  cp -a "$checkout/build-trial/dist/$1" "$outside"
  cd "$outside/$1" || return
  cp "$checkout/tests/packaging/digest.c" .

  if grep -rlF -e "$checkout/" -e "$HOME/." -e /home/conda .; then fail "those files of $1 name the machine that built them"; fi
  if grep -rlE '(\.|__)debug_info' bin lib; then fail "those files of $1 aren't stripped"; fi
  check_notices share/doc/hashjit/copyright
  for notice in asmjit fmt nlohmann_json tomlplusplus utfcpp CLI11 Zydis Zycore "${@:2}"; do
    grep -qxF "======== $notice ========" share/doc/hashjit/copyright || fail "$1 lacks the notice of $notice"
  done
}

# check_command COMMAND...: it gives right answers, on generated code and on several threads.
check_command() {
  expect "$(abc_digest)  -" "$@" sum < <(printf abc)
  [[ $(HASHJIT_STRICT=1 "$@" vdf verify --threads 4 share/doc/hashjit/examples/solana-mainnet.proof) == *OK:* ]] ||
    fail "$* doesn't verify Solana's proof"
}

# check_linux_package CPU COMPILER [EMULATOR...]
check_linux_package() {
  local run=("${@:3}") library=lib/libhashjit.so newest
  take_package "linux-$1" glibc LGPL-2.1 "libstdc++ and libgcc" GPL-3
  [[ $(file bin/hashjit) == *"statically linked"*", stripped"* ]] || fail "the command isn't static and stripped"
  check_command "${run[@]}" bin/hashjit

  if readelf --dynamic $library | grep -E 'NEEDED|R(UN)?PATH' | grep -vE '\[(ld-linux.*|lib(c|m|dl|pthread|gcc_s))\.so\.[0-9]]'; then
    fail "$library needs more than the C runtime"
  fi
  newest=$(readelf --version-info $library | grep -oP 'GLIBC_2\.\K\d+' | sort -n | tail -n 1)
  ((newest <= 28)) || fail "$library needs glibc 2.$newest"
  diff <(nm --dynamic --defined-only --just-symbols $library) <(nm --extern-only --defined-only --just-symbols lib/libhashjit.a) ||
    fail "the two libraries export different names"
  if nm lib/libhashjit.a | grep ' w .*pthread_'; then fail "a static program would go without those"; fi

  # Debian's compiler is older than the package's, and links no C++ library here.
  "$2" digest.c -Iinclude -Llib -lhashjit -Wl,-rpath,"$PWD/lib" -o shared
  "$2" digest.c -Iinclude -Llib -lhashjit -lm -static -o static
  expect "$(abc_digest)" "${run[@]}" ./shared
  expect "$(abc_digest)" "${run[@]}" ./static
}
