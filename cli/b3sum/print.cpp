// b3sum without -c: prints each file's output, of any length.
#include <algorithm>
#include <system_error>

#include "cli/b3sum/b3sum.hpp"
#include "cli/sum/checksum_line.hpp"
#include "cli/text.hpp"
#include "spec/text.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

// Up to this size, outputs wait in memory for their turn, so that files can share lanes.
constexpr size_t longest_held_output = 1024;

// One replacement stands for as many bytes as could have begun a character.
size_t broken_character_size(std::string_view text) {
  for (size_t size = std::min<size_t>(text.size(), 3); size > 1; --size) {
    const std::string completed = std::string(text.substr(0, size)) + "\x80\x80";
    std::string_view rest = completed;
    if (spec::take_character(rest).bytes.size() > size) return size;
  }
  return 1;
}

std::string as_utf8(std::string_view name) {
  std::string text;
  while (!name.empty()) {
    const std::string_view start = name;
    const spec::Character character = spec::take_character(name);
    text += character.code ? character.bytes : replacement_character;
    if (!character.code) name = start.substr(broken_character_size(start));
  }
  return text;
}

class B3sumPrinter {
 public:
  B3sumPrinter(const SizedHash& hash, const B3sumArguments& options, Console& console)
      : hash_(hash), options_(options), console_(console) {}

  bool run() {
    for (const std::string& name : options_.files) {
      if (options_.keyed && drains_standard_input(name)) {
        print_waiting();
        fail(piped_key_fault(name));
      } else if (hash_.size > longest_held_output) {
        print_in_pieces(name);
      } else {
        waiting_.push_back({name, {&hash_}});
      }
    }
    print_waiting();
    return success_;
  }

 private:
  void print_waiting() {
    const auto next = [&](size_t index, const FileDigests& file) {
      const std::string& name = waiting_[index].name;
      if (file.error != 0) return fail(name, file.error);
      const auto [before, after] = around_output(name);
      console_.print(before + encoded(file.digests[0]) + after);
    };
    const auto advance = [&](uint64_t bytes) { console_.advance(bytes, waiting_); };
    hash_files(options_.reading, waiting_, {next, [&] { console_.flush(); }, advance});
    waiting_.clear();
  }

  void print_in_pieces(const std::string& name) {
    std::vector<Stream> streams;
    try {
      const auto advance = [&](uint64_t bytes) { console_.advance(bytes, {}); };
      streams = absorb_alone(options_.reading, {name, {&hash_}}, {{}, {}, advance});
    } catch (const std::system_error& error) {
      return fail(name, error.code().value());
    }
    hash_.skip_to_offset(streams[0]);
    const auto [before, after] = around_output(name);
    console_.print(before);
    Bytes piece(piece_size);
    for (uint64_t left = hash_.size; left != 0 && !console_.has_lost_output(); left -= piece.size()) {
      piece.resize(std::min<uint64_t>(left, piece.size()));
      streams[0].squeeze(piece);
      console_.print(encoded(piece));
    }
    console_.print(after);
    console_.flush();
  }

  [[nodiscard]] std::pair<std::string, std::string> around_output(const std::string& name) const {
    if (options_.raw) return {};
    if (options_.no_names) return {"", "\n"};
    return around_digest({options_.tag ? "BLAKE3" : ""}, as_utf8(runtime::with_slashes(name)));
  }

  [[nodiscard]] std::string encoded(const Bytes& output) const {
    return options_.raw ? std::string(output.begin(), output.end()) : spec::to_hex(output);
  }

  void fail(const std::string& name, int error) { fail(quoted_name(name) + ": " + os_error(error)); }

  void fail(const std::string& message) {
    console_.complain(message);
    success_ = false;
  }

  const SizedHash& hash_;
  const B3sumArguments& options_;
  Console& console_;
  std::vector<FileJob> waiting_;
  bool success_ = true;
};

}  // namespace

bool print_b3sums(const SizedHash& hash, const B3sumArguments& options, Console& console) {
  return B3sumPrinter(hash, options, console).run();
}

}  // namespace hashjit::cli
