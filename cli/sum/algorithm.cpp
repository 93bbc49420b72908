// A sponge or a tree is squeezed to the size that is asked for. Any other hash gets it as `digest_bits`.
#include "cli/sum/algorithm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "cli/input.hpp"
#include "engine/uses/status.hpp"
#include "spec/catalogue.hpp"
#include "spec/message.hpp"
#include "spec/source.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

// An HMAC has none, and nor has KMAC, whose message ends with the output's length.
bool has_long_output(const Hash& hash) {
  const auto& binding = engine::hasher_of(hash.handle()).binding();
  if (binding && (binding->has_outer() || binding->tail.size != 0)) return false;
  return spec::has_long_output(spec_of(hash).mode());
}

// After TOML or a program, overrides have a last line of their own.
std::string with_digest_bits(const std::string& text, size_t bits) {
  const bool has_overrides = std::string_view(text).substr(text.rfind('\n') + 1).starts_with(',');
  return fmt::format("{}{},digest_bits={}", text, spec::is_inline(text) || has_overrides ? "" : "\n", bits);
}

bool is_standard(std::string_view spec) {
  constexpr std::array names = {"md5",    "sha1",      "sha224",    "sha256",    "sha384",
                                "sha512", "ripemd128", "ripemd160", "ripemd256", "ripemd320"};
  constexpr std::string_view truncated = "sha512/";
  const auto preset = spec::find_preset(spec);
  return std::ranges::find(names, spec) != names.end() ||
         (preset && preset->family == spec::Family::program) ||
         (spec.starts_with(truncated) &&
          spec.find_first_not_of("0123456789", truncated.size()) == std::string_view::npos);
}

// A tag and its other spellings. OpenSSL 3 writes SHA2-256, RIPEMD-160, SHAKE-128 and KECCAK-256. The BSDs
// write RMD160, as rhash does, and SHA512t256.
std::vector<std::string> spellings_of(const std::string& tag) {
  constexpr auto other_starts =
      std::to_array<std::pair<std::string_view, const char*>>({{"SHA224", "SHA2-224"},
                                                               {"SHA256", "SHA2-256"},
                                                               {"SHA384", "SHA2-384"},
                                                               {"SHA512", "SHA2-512"},
                                                               {"SHA512/", "SHA512t"},
                                                               {"RIPEMD", "RIPEMD-"},
                                                               {"RIPEMD", "RMD"},
                                                               {"SHAKE", "SHAKE-"},
                                                               {"KECCAK", "KECCAK-"}});
  std::vector<std::string> spellings = {tag};
  for (const auto& [ours, theirs] : other_starts) {
    if (tag.starts_with(ours)) spellings.push_back(theirs + tag.substr(ours.size()));
  }
  return spellings;
}

std::string sized_tag(const std::string& tag, size_t size) { return fmt::format("{}-{}", tag, 8 * size); }

// `SHA256` for a standard hash, `BLAKE2b` whatever its size, and the canonical text for any other.
std::string tag_of(const Hash& hash) {
  const std::string text = hash.spec();
  for (const std::string name : {"BLAKE2b", "BLAKE2s"}) {
    const std::string base = spec::lower_case(name);
    if (text == base || text == with_digest_bits(base, spec_of(hash).digest_bits)) return name;
  }
  return is_standard(text) ? spec::upper_case(text) : text;
}

}  // namespace

void SizedHash::skip_to_offset(Stream& stream) const {
  Bytes skipped(std::min<uint64_t>(offset, 65536));
  for (uint64_t left = offset; left != 0; left -= skipped.size()) {
    skipped.resize(std::min<uint64_t>(left, skipped.size()));
    stream.squeeze(skipped);
  }
}

Bytes SizedHash::finish(Stream& stream) const {
  Bytes output(size);
  if (size == hash.digest_size() && offset == 0) {
    std::ranges::copy(stream.digest(), output.begin());
  } else {
    skip_to_offset(stream);
    stream.squeeze(output);
  }
  return output;
}

Algorithm::Algorithm(HashOptions options, size_t size, const HashArguments& arguments)
    : options_(std::move(options)),
      text_(spec_text(options_)),
      named_(compile_text(text_, arguments)),
      size_(size != 0 ? size : named_.size),
      tag_prefix_(arguments.tag_prefix()),
      tag_suffix_(arguments.tag_suffix()) {
  const std::string name = named_.hash.spec();
  const bool is_squeezed = has_long_output(named_.hash);
  // Whoever could choose a keyed line's size could choose one so short that a guess passes.
  if (!is_bound()) {
    if (name == "blake2b" || name == "blake2s") most_size_ = named_.size;
    if (size == 0 && is_squeezed) most_size_ = longest_sum_size;
  }

  if (size > spec::max_digest_size && !is_squeezed) {
    const std::string cause =
        spec::has_long_output(spec_of(named_.hash).mode())
            ? "KMAC and HMAC give at most 512 bits"
            : fmt::format("more than 512 bits need a sponge, such as shake256, or blake3, and {} is neither",
                          name);
    throw BadLength(fmt::format("--length {}: {}", 8 * size, cause));
  }
  try {
    // A digest that ends within a byte has zeros there, so even its own size in bytes needs a new spec.
    const bool is_new_function = size == named_.size || !is_squeezed;
    if (size != 0 && is_new_function && spec_of(named_.hash).digest_bits != 8 * size)
      named_ = compile_text(with_digest_bits(text_, 8 * size), arguments);
    tag_ = tag_of(named_.hash);
  } catch (const Error& error) {
    if (error.status() != HASHJIT_BAD_INPUT) throw;
    throw BadLength(fmt::format("--length {} doesn't suit this hash: {}", 8 * size, error.what()));
  }
}

std::vector<std::string> Algorithm::tags(size_t size) const {
  std::vector<std::string> tags = plain_tags(size);
  if (!is_bound()) return tags;
  for (std::string& tag : tags) tag = fmt::format("{}{}{}", tag_prefix_, tag, tag_suffix_);
  return tags;
}

std::vector<std::string> Algorithm::plain_tags(size_t size) const {
  const std::string sized = sized_tag(tag_, size);
  if (is_blake2())
    return {size == (tag_ == "BLAKE2b" ? 64 : 32) ? tag_ : sized, sized, spec::upper_case(sized)};
  std::vector<std::string> tags = spellings_of(tag_);
  if (has_long_output(named_.hash)) tags.insert(size == named_.size ? tags.end() : tags.begin(), sized);
  return tags;
}

bool Algorithm::allows(std::string_view tag, size_t size) const {
  if (size == size_ || leaves_to_line(size)) return std::ranges::count(tags(size), tag) != 0;
  return size != 0 && size <= most_size_ && tag == sized_tag(tag_, size);
}

const SizedHash& Algorithm::with_size(size_t size) {
  if (size == named_.size) return named_;
  if (const auto known = resized_.find(size); known != resized_.end()) return known->second;
  SizedHash sized = has_long_output(named_.hash)
                        ? SizedHash{named_.hash, size}
                        : compile_text(with_digest_bits(text_, 8 * size), HashArguments());
  return resized_.emplace(size, std::move(sized)).first->second;
}

SizedHash Algorithm::compile_text(const std::string& text, const HashArguments& arguments) const {
  Options one_thread = library_options(options_);
  one_thread.threads = 1;
  const Hash hash = arguments.bind(hashjit::compile(text, one_thread));
  return {hash, hash.digest_size()};
}

}  // namespace hashjit::cli
