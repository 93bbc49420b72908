// Any bytes are refused as a saved state, or give a stream that works and exports the same bytes.
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/bytes.hpp"

namespace hashjit::test {
namespace {

// No fuzzer finds a checksum, so the input is also tried behind a real header and under a right checksum.
Bytes sealed(const Hash& hash, std::string_view body) {
  constexpr size_t header_size = 36;
  constexpr size_t checksum_size = 16;
  static const spec::Spec sha256 = spec::parse("sha256");
  Bytes saved = hash.stream().export_state();
  saved.resize(header_size);
  saved.insert(saved.end(), body.begin(), body.end());
  const Bytes checksum = portable_digest(sha256, saved);
  saved.insert(saved.end(), checksum.begin(), checksum.begin() + checksum_size);
  return saved;
}

bool resumes(const Hash& hash, const Bytes& saved) {
  auto stream = unless_refused([&] { return hash.import_state(saved); });
  if (!stream) return false;
  require(stream->export_state() == saved, "a state has one saved form");
  const Digest before = stream->digest();
  const auto after = unless_refused([&] { return stream->update(saved).digest(); });
  require(after != before, "an imported stream takes more bytes, or says that it is full");
  return true;
}

}  // namespace

void fuzz(std::string_view input) {
  static const std::array hashes = {compile("md5"), compile("sha512")};
  static const bool sealing_works = resumes(hashes[0], sealed(hashes[0], std::string(8 + 16, '\0')));
  require(sealing_works, "this target knows the saved format");
  for (const Hash& hash : hashes) {
    resumes(hash, bytes_of(input));
    resumes(hash, sealed(hash, input));
  }
}

}  // namespace hashjit::test
