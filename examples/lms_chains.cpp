// Walks the Winternitz chains that are nearly all the work of an LMS signature (RFC 8554). Step j of chain i
// hashes I ‖ q ‖ i ‖ j ‖ value: 55 bytes, with the counter at byte 22.
//
//   lms_chains [FILE]
//
// Each line of FILE is a chain: PREFIX FROM UNTIL VALUE, where the prefix is I ‖ q ‖ i in hex. Their ends are
// printed. Without FILE, a synthetic one-time key signs a digest and the signature is checked.
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>

using hashjit::Bytes;
using Steps = std::vector<uint64_t>;

// Each chain goes from its own step to its own step, and all share the lanes of one kernel.
Bytes walk(const hashjit::Hash& sha256, const Bytes& prefixes, Bytes values, const Steps& from, Steps until) {
  for (size_t i = 0; i < until.size(); ++i) until[i] -= from[i];
  sha256.layout("input=22,counter=1,digest").chain({.inputs = prefixes, .counters = from}, values, until);
  return values;
}

bool sign_and_verify(const hashjit::Hash& sha256) {
  // One digit for each byte of the digest, and two of checksum.
  const hashjit::Digest digest = sha256("message");
  Steps digits(digest.begin(), digest.end());
  uint64_t checksum = 0;
  for (const uint64_t digit : digits) checksum += 255 - digit;
  digits.insert(digits.end(), {checksum / 256, checksum % 256});

  Bytes prefixes(digits.size() * 22), secret(digits.size() * 32);
  for (size_t i = 0; i < digits.size(); ++i) prefixes[22 * i + 21] = static_cast<uint8_t>(i);
  sha256.pbkdf2("not a secret", "sample", 1, secret);

  const Steps first(digits.size(), 0), last(digits.size(), 255);
  const Bytes public_ends = walk(sha256, prefixes, secret, first, last);
  const Bytes signature = walk(sha256, prefixes, secret, first, digits);
  const bool valid = walk(sha256, prefixes, signature, digits, last) == public_ends;
  std::cout << "synthetic sample\nthe signature is " << (valid ? "valid" : "wrong") << '\n';
  return valid;
}

void print_ends(const hashjit::Hash& sha256, const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("can't open ") + path);
  std::string prefixes, values;
  Steps from, until;
  for (std::string prefix, value; file >> prefix; prefixes += prefix, values += value) {
    file >> from.emplace_back() >> until.emplace_back() >> value;
    if (!file || prefix.size() != 44 || value.size() != 64 || from.back() > until.back() ||
        until.back() > 255) {
      throw std::runtime_error("chain " + std::to_string(from.size()) + ": expected PREFIX FROM UNTIL VALUE");
    }
  }
  const std::string ends =
      hashjit::to_hex(walk(sha256, hashjit::from_hex(prefixes), hashjit::from_hex(values), from, until));
  for (size_t at = 0; at < ends.size(); at += 64) std::cout << ends.substr(at, 64) << '\n';
}

int main(int argc, char** argv) try {
  const hashjit::Hash sha256 = hashjit::compile("sha256");
  if (argc < 2) return sign_and_verify(sha256) ? 0 : 1;
  print_ends(sha256, argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
