// `b3sum -c`, which is stricter than coreutils: every line that it can't read is a failure.
#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "cli/b3sum/b3sum.hpp"
#include "cli/sum/checksum_line.hpp"
#include "cli/sum/hash_arguments.hpp"
#include "cli/text.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

// The limit bounds the memory that a file with no lines takes.
constexpr size_t longest_b3sum_line = size_t{16} << 20;

struct B3sumLine {
  Checksum checksum;
  std::string shown;  // the name as the list writes it
};

// The digest's hex, and the name.
std::pair<std::string_view, std::string_view> fields_of(std::string_view line) {
  constexpr std::string_view tag = "BLAKE3 (", after_name = ") = ", after_digest = "  ";
  if (const size_t end = line.rfind(after_name); line.starts_with(tag) && end != std::string_view::npos)
    return {line.substr(end + after_name.size()), line.substr(tag.size(), end - tag.size())};
  if (const size_t end = line.find(after_digest); end != std::string_view::npos)
    return {line.substr(0, end), line.substr(end + after_digest.size())};
  throw std::invalid_argument("each line must be 'DIGEST  NAME' or 'BLAKE3 (NAME) = DIGEST'");
}

B3sumLine read_b3sum_line(std::string_view line) {
  line = line.substr(0, line.find_last_not_of('\r') + 1);
  if (line.empty()) throw std::invalid_argument("the line is empty");
  const bool is_escaped = line.starts_with('\\');
  const auto [hex, text] = fields_of(line.substr(is_escaped ? 1 : 0));
  if (hex.size() != 64 || hex.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    throw std::invalid_argument("a digest must be 64 hex digits in lower case");
  if (text.empty()) throw std::invalid_argument("the name is empty");
  if (text.find('\0') != std::string_view::npos) throw std::invalid_argument("the name has a zero byte");
  if (text.find(replacement_character) != std::string_view::npos)
    throw std::invalid_argument("the name has U+FFFD, which stands for any bytes that weren't UTF-8");
  const std::optional<std::string> name = is_escaped ? unescape(text) : std::string(text);
  if (!name) throw std::invalid_argument("the name has an unknown escape");
  return {{spec::from_hex(hex), *name}, (is_escaped ? "\\" : "") + std::string(text)};
}

class B3sumCheck {
 public:
  B3sumCheck(const SizedHash& hash, const B3sumArguments& options, Console& console)
      : hash_(hash), options_(options), console_(console) {}

  // Throws where a list can't be read as text, which ends the run.
  bool run() {
    for (const std::string& path : options_.files) check_list(path);
    if (failures_ != 0) {
      console_.complain(
          fmt::format("WARNING: {} computed checksum{} did NOT match", failures_, failures_ == 1 ? "" : "s"));
    }
    return failures_ == 0;
  }

 private:
  void check_list(const std::string& path) {
    Descriptor list(path);
    uint64_t number = 0;
    std::vector<char> buffer(4 * piece_size);
    std::string line;
    while (const size_t size = list.read(buffer)) {
      for (const char c : std::span(buffer).first(size)) {
        if (c == '\n') {
          take(list, ++number, std::exchange(line, {}));
        } else {
          line += c;
        }
      }
      check_waiting();
      if (line.size() > longest_b3sum_line)
        throw std::invalid_argument(
            fmt::format("{}: line {} is longer than 16 MiB", list.name(), number + 1));
    }
    if (!line.empty()) take(list, ++number, line);
    check_waiting();
  }

  void take(const Descriptor& list, uint64_t number, std::string_view line) {
    if (!is_utf8(line)) {
      check_waiting();
      throw std::invalid_argument(fmt::format("{}: line {} isn't UTF-8", list.name(), number));
    }
    try {
      B3sumLine read = read_b3sum_line(line);
      if (list.path() == "-" && drains_standard_input(read.checksum.name))
        throw std::invalid_argument("standard input is in use, so - can't be checked");
      jobs_.push_back({read.checksum.name, {&hash_}});
      lines_.push_back(std::move(read));
    } catch (const std::invalid_argument& fault) {
      check_waiting();
      console_.complain(fmt::format("{}: line {}: {}", list.name(), number, fault.what()));
      ++failures_;
    }
  }

  void check_waiting() {
    const auto next = [&](size_t index, const FileDigests& file) { judge(lines_[index], file); };
    const auto advance = [&](uint64_t bytes) { console_.advance(bytes, {}); };
    hash_files(options_.reading, jobs_, {next, [&] { console_.flush(); }, advance});
    jobs_.clear();
    lines_.clear();
  }

  void judge(const B3sumLine& line, const FileDigests& file) {
    if (file.error == 0 && file.digests[0] == line.checksum.digest) {
      if (!options_.quiet) console_.print(line.shown + ": OK\n");
      return;
    }
    const std::string cause = file.error != 0 ? " (" + os_error(file.error) + ")" : "";
    console_.print(fmt::format("{}: FAILED{}\n", line.shown, cause));
    ++failures_;
  }

  const SizedHash& hash_;
  const B3sumArguments& options_;
  Console& console_;
  std::vector<FileJob> jobs_;  // of the lines that wait to be checked
  std::vector<B3sumLine> lines_;
  uint64_t failures_ = 0;
};

}  // namespace

bool check_b3sums(const SizedHash& hash, const B3sumArguments& options, Console& console) {
  return B3sumCheck(hash, options, console).run();
}

}  // namespace hashjit::cli
