// Any text is refused, or gives a spec whose canonical text stands for it.
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/bytes.hpp"

void hashjit::test::fuzz(std::string_view input) {
  const auto parsed = unless_refused([&] { return spec::parse(input); });
  if (!parsed) return;
  const std::string text = canonical_text(*parsed);
  const spec::Spec again = spec::parse(text);
  require(same_function(*parsed, again), "canonical text parses back to its function");
  require(canonical_text(again) == text, "a function has one canonical text");
  require(portable_digest(*parsed, {}) == portable_digest(again, {}), "equal specs give equal digests");
}
