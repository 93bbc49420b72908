// Verifies a SHA-256 proof of sequential work on every core, in memory that doesn't grow with the file.
//
//   verify_vdf examples/solana-mainnet.proof
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: verify_vdf FILE");
  std::ifstream file(argv[1], std::ios::binary);
  if (!file) throw std::runtime_error(std::string("can't open ") + argv[1]);

  const auto read = [&](std::span<char> buffer) -> size_t {
    return file.rdbuf()->sgetn(buffer.data(), std::ssize(buffer));
  };
  // Being able to go back lets the library refuse a malformed file before it hashes anything.
  std::function<void()> rewind;
  if (file.tellg() == 0) rewind = [&] { file.seekg(0); };

  // The verifier names the function. A proof for any other is refused.
  const hashjit::ProofResult result = hashjit::compile("sha256", {.threads = 0}).verify_from(read, rewind);
  if (!result.valid()) {
    std::cout << "segment " << result.bad_segment << " on line " << result.bad_line << " is wrong\n";
    return 1;
  }
  std::cout << result.iterations << " iterations lead to " << result.end.hex() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
