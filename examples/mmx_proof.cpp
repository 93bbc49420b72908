// Verifies an MMX proof of time: one chain from SHA256(SHA256(input ‖ prev) ‖ reward_addr), with a checkpoint
// every 250,000 iterations.
//
//   mmx_proof [FILE]
//
// FILE holds hex values: input, prev, reward_addr, then the checkpoints. Without it the sample is synthetic:
// this program makes it first.
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>

using hashjit::Digest;

constexpr uint64_t segment_iterations = 250'000;

Digest hash_pair(const hashjit::Hash& sha256, const Digest& left, const Digest& right) {
  return sha256.stream().update(left).update(right).digest();
}

Digest start_of(const hashjit::Hash& sha256, const std::vector<Digest>& values) {
  return hash_pair(sha256, hash_pair(sha256, values[0], values[1]), values[2]);
}

std::vector<Digest> synthetic_proof(const hashjit::Hash& sha256) {
  std::cout << "synthetic sample\n";
  std::vector<Digest> values = {sha256("input"), sha256("prev"), sha256("reward_addr")};
  Digest value = start_of(sha256, values);
  for (int i = 0; i < 8; ++i) values.push_back(value = sha256.chain(value, segment_iterations));
  return values;
}

std::vector<Digest> read_proof(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("can't open ") + path);
  std::vector<Digest> values;
  for (std::string hex; file >> hex;) {
    if (hex.size() != 64) throw std::runtime_error("expected 64 hex digits, not " + hex);
    values.emplace_back(hashjit::from_hex(hex));
  }
  if (values.size() < 4) throw std::runtime_error("expected input, prev, reward_addr and a checkpoint");
  return values;
}

int main(int argc, char** argv) try {
  const hashjit::Hash sha256 = hashjit::compile("sha256", {.threads = 0});
  const std::vector<Digest> values = argc > 1 ? read_proof(argv[1]) : synthetic_proof(sha256);

  std::vector<hashjit::ProofSegment> segments;
  for (const Digest& checkpoint : std::span(values).subspan(3))
    segments.push_back({segment_iterations, checkpoint});
  const hashjit::ProofResult result = sha256.verify_segments(start_of(sha256, values), segments);
  if (!result.valid()) {
    std::cout << "checkpoint " << result.bad_segment << " is wrong\n";
    return 1;
  }
  std::cout << result.iterations << " iterations lead to " << result.end.hex() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
