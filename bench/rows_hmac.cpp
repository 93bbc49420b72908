// HMAC of many short messages under one key.
#include <random>

#include "bench/jobs.hpp"

namespace hashjit::bench {
namespace {

constexpr size_t messages = 4096;
constexpr size_t token_size = 32;
constexpr std::string_view key = "a key of less than a block";

Job one_call(const Hash& hash, const Sizes& sizes) {
  return [=, data = starts_of(sizes)](uint8_t* out) {
    detail::check(hashjit_hmac_many(hash.handle(), key.data(), key.size(), data.data(), sizes.data(),
                                    sizes.size(), out));
  };
}

Job one_at_a_time(const Hash& hash, const Sizes& sizes) {
  const auto hmac = [=](const uint8_t* data, size_t size, uint8_t* out) {
    detail::check(hashjit_hmac(hash.handle(), key.data(), key.size(), data, size, out));
  };
  return one_by_one(hmac, hash.digest_size(), sizes);
}

// What a caller can do for messages of one size, from the states after the inner and the outer padded key.
Job as_layout(const Hash& hash) {
  Bytes midstates;
  for (const uint8_t pad : {0x36, 0x5c}) {
    Bytes block(hash.block_size(), pad);
    for (size_t i = 0; i < key.size(); ++i) block[i] ^= key[i];
    std::ranges::copy(hash.stream().update(block).midstate(), std::back_inserter(midstates));
  }
  return [=, layout = hash.layout("midstate=64,input=32/midstate=64,digest")](uint8_t* out) {
    layout.digest({.midstates = midstates, .inputs = {input(), messages * token_size}},
                  {out, messages * hash.digest_size()});
  };
}

Row hmac_row(const Hash& hash, const std::string& work, const Sizes& sizes) {
  return {.group = "hmac",
          .name = "sha256, " + work,
          .unit = "message",
          .units = messages,
          .output_size = messages * hash.digest_size(),
          .expected = one_at_a_time(portable("sha256"), sizes),
          .entries = {{"hashjit", Role::subject, one_call(hash, sizes)},
                      {"a loop of hmac", Role::rival, one_at_a_time(hash, sizes)}}};
}

}  // namespace

void add_hmac_rows(Rows& rows) {
  const Hash hash = eager("sha256");
  rows.push_back(hmac_row(hash, "32 B each", Sizes(messages, token_size)));
  rows.back().entries.push_back({"its layout", Role::rival, as_layout(hash)});

  Sizes mixed(messages);
  for (std::mt19937 random; size_t& size : mixed) size = 8 + random() % 40;
  rows.push_back(hmac_row(hash, "8 to 47 B", mixed));
}

}  // namespace hashjit::bench
