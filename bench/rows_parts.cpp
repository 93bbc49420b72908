// Messages that are a header and a body, as in examples/git_objects.cpp and examples/fsverity_digest.cpp.
#include <random>

#include "bench/rivals.hpp"

namespace hashjit::bench {
namespace {

using Headers = std::vector<std::string>;

Job batch_of_parts(const Hash& hash, const Headers& headers, const Sizes& sizes) {
  std::string joined;
  Counts offsets = {0};
  for (const std::string& header : headers) {
    joined += header;
    offsets.push_back(joined.size());
  }
  return [=, bodies = starts_of(sizes)](uint8_t* out) {
    const std::array parts = {Part::packed(joined, offsets), Part::scattered(bodies.data(), sizes.data())};
    hash.batch(parts, sizes.size(), {out, 0, 0, 0});
  };
}

Job stream_by_stream(const Hash& hash, const Headers& headers, const Sizes& sizes) {
  return [=, bodies = starts_of(sizes)](uint8_t* out) {
    for (size_t i = 0; i < sizes.size(); ++i)
      out =
          std::ranges::copy(hash.stream().update(headers[i]).update({bodies[i], sizes[i]}).digest(), out).out;
  };
}

void add_headed_row(Rows& rows, const std::string& spec, const std::string& work, const Headers& headers,
                    const Sizes& sizes) {
  const Hash hash = eager(spec);
  rows.push_back({.group = "parts",
                  .name = spec + ", " + work,
                  .unit = "message",
                  .units = static_cast<double>(sizes.size()),
                  .output_size = sizes.size() * hash.digest_size(),
                  .expected = stream_by_stream(portable(spec), headers, sizes),
                  .entries = {{"hashjit", Role::subject, batch_of_parts(hash, headers, sizes)}}});
  add_peer_headed_digests(rows.back(), spec, headers, sizes);
}

}  // namespace

void add_part_rows(Rows& rows) {
  // The files have from 256 B to 32 KiB, and each doubling of the size has equally many.
  Sizes files(400);
  Headers headers;
  for (std::mt19937 random; size_t& size : files) {
    size = size_t{256} << random() % 7;
    size += random() % size;
    headers.push_back("blob " + std::to_string(size) + '\0');
  }
  for (const char* spec : {"sha1", "sha256"}) add_headed_row(rows, spec, "git's object ids", headers, files);

  const Sizes blocks(512, 4096);
  add_headed_row(rows, "sha256", "fs-verity's blocks", Headers(blocks.size()), blocks);
  add_headed_row(rows, "sha256", "fs-verity's salted blocks", Headers(blocks.size(), std::string(64, 's')),
                 blocks);
}

}  // namespace hashjit::bench
