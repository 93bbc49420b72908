// Any text is refused as options, or leaves digests as they are. Plans, which tuning stores, read back.
#include "codegen/plan.hpp"
#include "tests/fuzz/fuzz.hpp"

void hashjit::test::fuzz(std::string_view input) {
  if (const auto plan = unless_refused([&] { return codegen::parse_plan(input); })) {
    require(codegen::parse_plan(to_string(*plan)) == *plan, "a plan's text parses back to it");
  }

  constexpr const char* spec = "sha256,rounds=20";
  static const Digest expected = compile(spec, {.backend = "portable"})("abc");
  const auto hash = unless_refused([&] {
    hashjit_hash* handle = nullptr;
    detail::check(hashjit_compile(spec, std::string(input).c_str(), &handle));
    return Hash(handle);
  });
  if (hash) require((*hash)("abc") == expected, "options change no digest");
}
