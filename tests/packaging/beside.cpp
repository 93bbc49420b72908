// An outside program with its own fmt and asmjit, of other versions than hashjit's: prints SHA-256 of "abc".
#include <asmjit/core.h>
#include <fmt/format.h>

#include <hashjit/hashjit.hpp>

int main() {
  const asmjit::CodeHolder code;
  fmt::print("{}\n", hashjit::compile("sha256")("abc").hex());
}
