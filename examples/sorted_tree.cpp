// Prints the root of OpenZeppelin's StandardMerkleTree for claims of the types `address` and `uint256`.
//
//   sorted_tree [FILE]
//
// Each line of FILE is a claim: 0xADDRESS 0xAMOUNT. Without FILE there are two sample claims.
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>
#include <sstream>

using hashjit::Bytes;
using hashjit::Part;
using Node = std::array<uint8_t, 32>;

constexpr size_t address_size = 20, word_size = 32;

// Two columns.
struct Claims {
  Bytes addresses, amounts;
};

Claims read_claims(std::istream&& text) {
  if (!text) throw std::runtime_error("can't open the file");
  std::string addresses, amounts;
  size_t count = 0;
  for (std::string address, amount; text >> address;) {
    ++count;
    if (!(text >> amount) || !address.starts_with("0x") || !amount.starts_with("0x") ||
        address.size() != 2 + 2 * address_size || amount.size() == 2 || amount.size() > 2 + 2 * word_size) {
      throw std::runtime_error("claim " + std::to_string(count) + ": expected 0xADDRESS 0xAMOUNT");
    }
    addresses += address.substr(2);
    amounts.append(2 + 2 * word_size - amount.size(), '0').append(amount, 2);
  }
  if (count == 0) throw std::runtime_error("a tree needs a claim");
  return {hashjit::from_hex(addresses), hashjit::from_hex(amounts)};
}

// A leaf is the double hash of the claim's ABI encoding, in which zeros fill the address's word.
void hash_leaves(const hashjit::Hash& keccak, const Claims& claims, std::span<Node> leaves) {
  const std::array<uint8_t, word_size - address_size> zeros{};
  const std::array parts = {Part::constant(zeros), Part::fixed(claims.addresses, address_size),
                            Part::fixed(claims.amounts, word_size)};
  const std::span bytes(reinterpret_cast<uint8_t*>(leaves.data()), leaves.size_bytes());
  keccak.batch(parts, leaves.size(), {bytes.data(), 0, 0, 0});
  keccak.digest_fixed(bytes, sizeof(Node), bytes);
}

// Node i is the hash of nodes 2i + 1 and 2i + 2, the lower first. The leaves come last, from high to low.
Node root_of(const Claims& claims) {
  const hashjit::Hash keccak = hashjit::compile("keccak256");
  const size_t count = claims.addresses.size() / address_size;
  std::vector<Node> tree(2 * count - 1);
  const std::span leaves = std::span(tree).last(count);
  hash_leaves(keccak, claims, leaves);
  std::ranges::sort(leaves, std::greater());

  // A batch takes all the nodes whose children are known.
  const std::vector<size_t> sizes(count, sizeof(Node));
  for (size_t end = count - 1; end != 0; end /= 2) {
    std::vector<const void*> lower, higher;
    for (size_t i = end / 2; i < end; ++i) {
      const auto [low, high] = std::minmax(tree[2 * i + 1], tree[2 * i + 2]);
      lower.push_back(low.data());
      higher.push_back(high.data());
    }
    const std::array parts = {Part::scattered(lower.data(), sizes.data()),
                              Part::scattered(higher.data(), sizes.data())};
    keccak.batch(parts, lower.size(), {reinterpret_cast<uint8_t*>(&tree[end / 2]), 0, 0, 0});
  }
  return tree[0];
}

int main(int argc, char** argv) try {
  const char* const sample =
      "0x1111111111111111111111111111111111111111 0x4563918244f40000\n"
      "0x2222222222222222222222222222222222222222 0x22b1c8c1227a0000\n";
  const Claims claims =
      argc > 1 ? read_claims(std::ifstream(argv[1])) : read_claims(std::istringstream(sample));
  const Node root = root_of(claims);
  std::cout << "0x" << hashjit::to_hex(root) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
