// Computes a Bitcoin block's Merkle root from its raw transactions.
//
//   bitcoin_block [FILE]
//
// FILE has one transaction a line, in hex and without witnesses. Without it the sample is synthetic: filler
// of transactions' sizes.
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>

using hashjit::Bytes;

std::vector<Bytes> synthetic_transactions() {
  std::cout << "synthetic sample\n";
  std::vector<Bytes> transactions;
  for (uint8_t i = 0; i < 99; ++i) transactions.emplace_back(200 + 7 * i, i);
  return transactions;
}

std::vector<Bytes> read_transactions(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("can't open ") + path);
  std::vector<Bytes> transactions;
  for (std::string hex; file >> hex;) transactions.push_back(hashjit::from_hex(hex));
  return transactions;
}

int main(int argc, char** argv) try {
  const std::vector<Bytes> transactions = argc > 1 ? read_transactions(argv[1]) : synthetic_transactions();
  const hashjit::Hash sha256 = hashjit::compile("sha256");

  // An id is a double hash: first of unequal messages, then of their digests, in place.
  Bytes ids(transactions.size() * sha256.digest_size());
  sha256.digest_many(std::vector<hashjit::View>(transactions.begin(), transactions.end()), ids);
  sha256.digest_fixed(ids, sha256.digest_size(), ids);

  hashjit::Digest root = sha256.merkle_root(hashjit::Tree::bitcoin, ids);
  std::ranges::reverse(root);  // Bitcoin shows its hashes backwards
  std::cout << transactions.size() << " transactions have the root " << root.hex() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
