// Any text gets one verdict, whether it is in memory or drips from a pipe.
#include "tests/fuzz/fuzz.hpp"

void hashjit::test::fuzz(std::string_view input) {
  // With one-byte digests the fuzzer can stumble on right checkpoints.
  static const Hash native = compile("sha256,digest_bits=8");
  static const Hash portable = compile(native.spec(), {.backend = "portable"});
  const ProofOptions options{.max_iterations = 300};

  std::string_view rest = input;
  const auto drip = [&](std::span<char> buffer) {
    const size_t size = rest.copy(buffer.data(), std::min(buffer.size(), 1 + input.size() % 7));
    rest.remove_prefix(size);
    return size;
  };
  const auto whole = unless_refused([&] { return native.verify(input, options); });
  const auto piped = unless_refused([&] { return portable.verify_from(drip, {}, options); });
  if (!whole) {
    // A pipe may meet a wrong segment before the malformed line.
    require(!piped || !piped->valid(), "a malformed proof is never valid");
    return;
  }
  require(piped.has_value(), "a well-formed proof is read from a pipe too");
  require(whole->bad_segment == piped->bad_segment && whole->bad_line == piped->bad_line &&
              whole->iterations == piped->iterations && whole->end == piped->end,
          "the verdict doesn't depend on the source or the backend");
  require(whole->iterations <= options.max_iterations, "the limit on iterations holds");
}
