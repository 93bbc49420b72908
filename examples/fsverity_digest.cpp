// Prints a file's fs-verity digest, as `fsverity digest` does: for SHA-256 and blocks of 4,096 bytes.
//
//   fsverity_digest FILE [SALT]
//
// The salt is in hex. Each level of the tree is the digests of the blocks of the level below.
#include <filesystem>
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>

using hashjit::Bytes;
using hashjit::Part;
using hashjit::View;

constexpr size_t log_block_size = 12, block_size = 1 << log_block_size, digest_size = 32;

Bytes read_file(const char* path) {
  Bytes bytes(std::filesystem::file_size(path));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw std::runtime_error(std::string("can't read ") + path);
  return bytes;
}

// The salt comes before each block, and zeros fill the last one.
Bytes level_above(const hashjit::Hash& sha256, View salt, View level) {
  const size_t whole = level.size() / block_size, rest = level.size() % block_size;
  Bytes digests((whole + (rest != 0 ? 1 : 0)) * digest_size);
  sha256.batch(std::array{Part::constant(salt), Part::fixed(level, block_size)}, whole,
               {digests.data(), 0, 0, 0});
  if (rest == 0) return digests;
  const Bytes zeros(block_size - rest);
  sha256.batch(std::array{Part::constant(salt), Part::constant(level.last(rest)), Part::constant(zeros)}, 1,
               {&digests[whole * digest_size], 0, 0, 0});
  return digests;
}

// An empty file's root has no bytes here, and so is zeros in the descriptor.
Bytes root_of(const hashjit::Hash& sha256, Bytes salt, View file) {
  if (!salt.empty()) salt.resize(sha256.block_size());
  Bytes level = level_above(sha256, salt, file);
  while (level.size() > digest_size) level = level_above(sha256, salt, level);
  return level;
}

// The digest is that of Linux's `struct fsverity_descriptor`.
hashjit::Digest digest_of(View file, const Bytes& salt) {
  if (salt.size() > 32) throw std::runtime_error("a salt has at most 32 bytes");
  const hashjit::Hash sha256 = hashjit::compile("sha256");
  constexpr uint8_t version = 1, algorithm = 1;
  constexpr size_t size_at = 8, root_at = 16, salt_at = 80;
  std::array<uint8_t, 256> descriptor = {version, algorithm, log_block_size,
                                         static_cast<uint8_t>(salt.size())};
  for (size_t i = 0; i < 8; ++i) descriptor[size_at + i] = static_cast<uint8_t>(file.size() >> 8 * i);
  std::ranges::copy(root_of(sha256, salt, file), &descriptor[root_at]);
  std::ranges::copy(salt, &descriptor[salt_at]);
  return sha256(descriptor);
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: fsverity_digest FILE [SALT]");
  const hashjit::Digest digest = digest_of(read_file(argv[1]), hashjit::from_hex(argc > 2 ? argv[2] : ""));
  std::cout << "sha256:" << digest.hex() << ' ' << argv[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
