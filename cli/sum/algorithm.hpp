// What `sum` computes for -a, -l and any keys: the hash, the size of its output, and the tags of its lines.
#pragma once

#include <algorithm>
#include <cstddef>
#include <hashjit/hashjit.hpp>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/sum/hash_arguments.hpp"

namespace hashjit::cli {

// A digest is held in memory until it is printed.
inline constexpr size_t longest_sum_size = size_t{1} << 27;

// The spec is good, and -l doesn't suit it.
struct BadLength : std::invalid_argument {
  using invalid_argument::invalid_argument;
};

// A hash with an output of one size.
struct SizedHash {
  Hash hash;  // on one thread, since the threads that read files also hash them
  size_t size;
  uint64_t offset = 0;  // in a long output

  void skip_to_offset(Stream& stream) const;
  [[nodiscard]] Bytes finish(Stream& stream) const;
};

class Algorithm {
 public:
  // `size` is -l's in bytes, or 0 for the spec's own.
  Algorithm(HashOptions options, size_t size, const HashArguments& arguments);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_bound() const { return !tag_prefix_.empty() || !tag_suffix_.empty(); }

  // The size of the longest digest that a list's line may have.
  [[nodiscard]] size_t most_size() const { return std::max(size_, most_size_); }

  // The tags that name this hash with a digest of this size. We write the first.
  [[nodiscard]] std::vector<std::string> tags(size_t size) const;

  // Whether a line may have this tag and size. A size other than `size()` must be stated by the tag, since a
  // digest that was cut short would otherwise pass as a weak check.
  [[nodiscard]] bool allows(std::string_view tag, size_t size) const;

  // Whether a line with no tag may choose this size. Only BLAKE2's may, as in b2sum: each of its sizes is
  // another function, so part of a digest doesn't match.
  [[nodiscard]] bool leaves_to_line(size_t size) const {
    return is_blake2() && size != 0 && size <= most_size_;
  }

  // A bound hash has only `size()`. The result lasts as long as this object.
  const SizedHash& with_size(size_t size);

 private:
  [[nodiscard]] bool is_blake2() const { return tag_.starts_with("BLAKE2"); }
  [[nodiscard]] SizedHash compile_text(const std::string& text, const HashArguments& arguments) const;
  [[nodiscard]] std::vector<std::string> plain_tags(size_t size) const;

  HashOptions options_;
  std::string text_;
  SizedHash named_;  // as -a has it, unless -l makes it another function
  size_t size_;
  size_t most_size_ = 0;  // that a list may choose
  std::string tag_;       // without a size
  std::string tag_prefix_, tag_suffix_;
  std::map<size_t, SizedHash> resized_;
};

}  // namespace hashjit::cli
