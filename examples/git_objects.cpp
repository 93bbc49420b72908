// Prints the ids that files would have as git's blobs. An id is the hash of "blob SIZE\0" and then the file.
//
//   git_objects sha1|sha256 FILE...
//
// Git's own SHA-1 also refuses the known collision attacks, and this one doesn't.
#include <filesystem>
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <iostream>

using hashjit::Bytes;
using hashjit::Part;

Bytes read_file(const char* path) {
  Bytes bytes(std::filesystem::file_size(path));
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw std::runtime_error(std::string("can't read ") + path);
  return bytes;
}

// The ids in hex, one to a line.
std::string ids_of(const hashjit::Hash& hash, const std::vector<Bytes>& files) {
  std::string size_texts;
  std::vector<uint64_t> offsets = {0};
  std::vector<const void*> bodies;
  std::vector<size_t> sizes;
  for (const Bytes& file : files) {
    size_texts += std::to_string(file.size()) + '\0';
    offsets.push_back(size_texts.size());
    bodies.push_back(file.data());
    sizes.push_back(file.size());
  }
  const std::array parts = {Part::constant("blob "), Part::packed(size_texts, offsets),
                            Part::scattered(bodies.data(), sizes.data())};

  // The stride steps over each line's end.
  const size_t line_size = 2 * hash.digest_size() + 1;
  std::string lines(files.size() * line_size, '\n');
  hash.batch(parts, files.size(), {reinterpret_cast<uint8_t*>(lines.data()), 0, line_size, 1});
  return lines;
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: git_objects sha1|sha256 FILE...");
  std::vector<Bytes> files;
  for (int i = 2; i < argc; ++i) files.push_back(read_file(argv[i]));
  std::cout << ids_of(hashjit::compile(argv[1]), files);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
