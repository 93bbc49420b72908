// A sponge or a tree is squeezed to the size that is asked for. Any other hash gets it as `digest_bits`.
#include "cli/sum/algorithm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "cli/input.hpp"
#include "spec/catalogue.hpp"
#include "spec/message.hpp"
#include "spec/source.hpp"
#include "spec/spec.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

bool has_long_output(const Hash& hash) { return spec::has_long_output(spec_of(hash).mode()); }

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

Bytes SizedHash::finish(Stream& stream) const {
  Bytes output(size);
  if (size == hash.digest_size()) {
    std::ranges::copy(stream.digest(), output.begin());
  } else {
    stream.squeeze(output);
  }
  return output;
}

Algorithm::Algorithm(HashOptions options, size_t size)
    : options_(std::move(options)),
      named_(compile_text(spec_text(options_))),
      size_(size != 0 ? size : named_.size) {
  const std::string name = named_.hash.spec();
  if (name == "blake2b" || name == "blake2s") most_size_ = named_.size;
  if (size == 0 && has_long_output(named_.hash)) most_size_ = longest_sum_size;

  if (size > spec::max_digest_size && !has_long_output(named_.hash)) {
    throw BadLength(fmt::format(
        "--length {}: more than 512 bits need a sponge, such as shake256, or blake3, and {} is neither",
        8 * size, name));
  }
  try {
    // A digest that ends within a byte has zeros there, so even its own size in bytes needs a new spec.
    if (size == named_.size && spec_of(named_.hash).digest_bits != 8 * size)
      named_ = compile_text(with_digest_bits(named_.text, 8 * size));
    tag_ = tag_of(with_size(size_).hash);
  } catch (const Error& error) {
    if (error.status() != HASHJIT_BAD_INPUT) throw;
    throw BadLength(fmt::format("--length {} doesn't suit this hash: {}", 8 * size, error.what()));
  }
}

std::vector<std::string> Algorithm::tags(size_t size) const {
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
  SizedHash sized = has_long_output(named_.hash) ? SizedHash{named_.text, named_.hash, size}
                                                 : compile_text(with_digest_bits(named_.text, 8 * size));
  return resized_.emplace(size, std::move(sized)).first->second;
}

SizedHash Algorithm::compile_text(const std::string& text) const {
  Options one_thread = library_options(options_);
  one_thread.threads = 1;
  const Hash hash = hashjit::compile(text, one_thread);
  return {text, hash, hash.digest_size()};
}

}  // namespace hashjit::cli
