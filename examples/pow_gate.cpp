// Both sides of a proof-of-work gate, like those in front of web sites.
//
//   pow_gate BITS CHALLENGE         the visitor's side: prints the lowest nonce
//   pow_gate BITS CHALLENGE NONCE   the server's side: has status 1 unless the nonce opens the gate
//
// A nonce opens the gate if the SHA-256 of the challenge and the nonce, in decimal, starts with BITS zero
// bits.
#include <charconv>
#include <hashjit/hashjit.hpp>
#include <iostream>

static uint64_t decimal(const std::string& name, std::string_view text) {
  uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  if (fault != std::errc() || end != text.end())
    throw std::invalid_argument(name + " must be a decimal number");
  return number;
}

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4) throw std::invalid_argument("usage: pow_gate BITS CHALLENGE [NONCE]");
  const uint64_t bits = decimal("BITS", argv[1]);
  if (bits > 64) throw std::invalid_argument("BITS is at most 64");
  const std::string challenge = argv[2];
  if (challenge.empty()) throw std::invalid_argument("CHALLENGE is empty");

  const hashjit::Hash sha256 = hashjit::compile("sha256", {.threads = 0});
  hashjit::Bytes mask(sha256.digest_size()), zeros(mask.size());
  for (size_t bit = 0; bit < bits; ++bit) mask[bit / 8] |= 0x80 >> bit % 8;

  if (argc == 4) {
    const hashjit::Digest digest = sha256(challenge + std::to_string(decimal("NONCE", argv[3])));
    const bool opens =
        std::ranges::equal(digest, mask, [](uint8_t byte, uint8_t zero) { return (byte & zero) == 0; });
    std::cout << (opens ? "open" : "shut") << '\n';
    return opens ? 0 : 1;
  }
  // The challenge is input, so the next one of its length compiles nothing.
  const hashjit::Layout layout = sha256.layout("input=" + std::to_string(challenge.size()) + ",counter=dec");
  const std::optional<uint64_t> nonce = layout.search({.mask = mask, .target = zeros, .input = challenge});
  if (!nonce) throw std::runtime_error("no nonce opens the gate");
  std::cout << *nonce << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
