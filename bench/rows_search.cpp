// A search, beside chains of as many blocks as its counter reaches.
#include <cstring>

#include "bench/jobs.hpp"

namespace hashjit::bench {
namespace {

constexpr uint64_t first_counter = 100'000'000, counter_count = 1'000'000;
constexpr size_t chain_count = 192, chain_length = 256;

// The target is the first 32 bits of the last counter's digest, so every counter is tried.
Row search_row(const std::string& spec, const std::string& text, size_t blocks) {
  const Hash hash = eager(spec);
  const Layout layout = hash.layout(text);
  const View prefix(input(), layout.input_size());
  const uint64_t last = first_counter + counter_count - 1;
  Bytes target(hash.digest_size()), mask(target.size());
  portable(spec).layout(text).digest({.inputs = prefix, .counters = {&last, 1}}, target);
  std::fill_n(mask.begin(), 4, 0xFF);
  const size_t output_size = chain_count * hash.digest_size();
  const auto write = [=](uint64_t hit, uint8_t* out) {
    std::fill_n(out, output_size, 0);
    std::memcpy(out, &hit, sizeof hit);
  };
  const Job search = [=](uint8_t* out) {
    write(layout.search({mask, target, {}, prefix, first_counter, counter_count}).value_or(0), out);
  };
  const Counts lengths(chain_count, chain_length);
  const double scale = static_cast<double>(blocks * counter_count) / (chain_count * chain_length);
  return {.group = "search",
          .name = spec + ", " + text,
          .unit = "hash",
          .units = counter_count,
          .output_size = output_size,
          .expected = [=](uint8_t* out) { write(last, out); },
          .entries = {{"hashjit", Role::subject, search},
                      {"chain", Role::rival, chains(hash, lengths), chains(portable(spec), lengths), scale}}};
}

}  // namespace

void add_search_rows(Rows& rows) {
  for (const char* spec : {"sha256", "sha1", "md5", "sha512", "sha3-256", "blake3"})
    rows.push_back(search_row(spec, "input=16,counter=dec", 1));
  rows.push_back(search_row("sha256", "input=1000,counter=8", 1));
  rows.push_back(search_row("sha256", "input=76,counter=4le/digest", 2));
}

}  // namespace hashjit::bench
