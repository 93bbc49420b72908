// hashjit in a C++ program: a digest, a stream, a batch, a chain and an HMAC.
#include <hashjit/hashjit.hpp>
#include <iostream>

int main(int argc, char** argv) try {
  // Any spec will do: "sha512/256", "md5", "sha256,rounds=90,constants=wrap".
  const hashjit::Hash hash = hashjit::compile(argc > 1 ? argv[1] : "sha256");
  std::cout << "digest " << hash("abc").hex() << '\n';

  hashjit::Stream stream = hash.stream();
  stream.update("a").update("bc");
  std::cout << "stream " << stream.digest().hex() << '\n';

  const std::vector<hashjit::View> messages = {"one", "", "three"};
  hashjit::Bytes digests(messages.size() * hash.digest_size());
  hash.digest_many(messages, digests);
  std::cout << "batch  " << hashjit::to_hex(digests) << '\n';

  std::cout << "chain  " << hash.chain(hash("seed"), 1000).hex() << '\n';
  std::cout << "hmac   " << hash.hmac("key", "abc").hex() << '\n';
} catch (const hashjit::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
