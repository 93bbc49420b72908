// Hashes that are bound to a key, beside the same work without one.
#include "bench/rivals.hpp"

namespace hashjit::bench {
namespace {

View key() { return {input(), 32}; }

Row batch_row(const std::string& spec, const std::string& plain, const std::string& work,
              const Sizes& sizes) {
  const Hash hash = eager(spec).bind({{"key", key()}});
  return {.group = "keyed",
          .name = spec + ", " + work,
          .unit = "message",
          .units = static_cast<double>(sizes.size()),
          .output_size = sizes.size() * hash.digest_size(),
          .expected = digests(portable(spec).bind({{"key", key()}}), sizes),
          .entries = {
              {"hashjit", Role::subject, digest_many(hash, sizes)},
              {"no key", Role::rival, digest_many(eager(plain), sizes), digests(portable(plain), sizes)}}};
}

// One digest at the end shows that the key took effect. The rival only gets a plain hash.
Row bind_row(const std::string& spec, const char* name) {
  constexpr size_t keys = 100;
  const Hash hash = eager(spec);
  const auto digest = [name](const Hash& plain) -> Job {
    return [=](uint8_t* out) { std::ranges::copy(plain.bind({{name, key()}})(""), out); };
  };
  const Job bind_all = [=](uint8_t* out) {
    for (size_t i = 1; i < keys; ++i) (void)hash.bind({{name, {input() + i, key().size()}}});
    digest(hash)(out);
  };
  const Job compile_all = [=](uint8_t* out) {
    for (size_t i = 1; i < keys; ++i) (void)eager(spec);
    digest(hash)(out);
  };
  return {.group = "bind",
          .name = spec + ", " + name,
          .unit = "key",
          .units = keys,
          .output_size = hash.digest_size(),
          .expected = digest(portable(spec)),
          .entries = {{"hashjit", Role::subject, bind_all},
                      {"compile, from the cache", Role::rival, compile_all}}};
}

Row siphash_row(size_t size, size_t count) {
  const std::vector<Argument> arguments = {{"key", key().first(16)}};
  const Sizes sizes(count, size);
  const Hash hash = eager("siphash").bind(arguments);
  Row row = {
      .group = "keyed",
      .name = (count == 1 ? "siphash, one of " : "siphash, a batch of ") + size_text(size),
      .unit = "message",
      .units = static_cast<double>(count),
      .bytes = static_cast<double>(count * size),
      .output_size = count * hash.digest_size(),
      .expected = digests(portable("siphash").bind(arguments), sizes),
      .entries = {{"hashjit", Role::subject, count == 1 ? digests(hash, sizes) : digest_many(hash, sizes)}}};
  add_peer_digests(row, "siphash", sizes);
  return row;
}

}  // namespace

void add_key_rows(Rows& rows) {
  Sizes mixed(1024);
  for (size_t i = 0; i < mixed.size(); ++i) mixed[i] = 1 + i * 37 % 200;
  for (const auto& [spec, plain] :
       {std::pair("blake2b", "blake2b"), {"blake3", "blake3"}, {"kmac128", "shake128"}}) {
    rows.push_back(batch_row(spec, plain, "32 B each", Sizes(2048, 32)));
    rows.push_back(batch_row(spec, plain, "1 to 200 B", mixed));
    rows.push_back(batch_row(spec, plain, "4 KiB each", Sizes(64, 4096)));
    rows.push_back(bind_row(spec, "key"));
  }
  rows.push_back(bind_row("sha256", "hmac_key"));
  rows.push_back(siphash_row(size_t{1} << 18, 1));
  rows.push_back(siphash_row(15, 2048));
}

}  // namespace hashjit::bench
