// `hashjit sum -c`: checks the files that checksum lists name.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <span>
#include <system_error>
#include <utility>
#include <vector>

#include "cli/input.hpp"
#include "cli/sum/checksum_line.hpp"
#include "cli/sum/file_hasher.hpp"
#include "cli/sum/hash_arguments.hpp"
#include "cli/sum/names.hpp"
#include "cli/sum/sum.hpp"
#include "cli/text.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

using Talk = SumArguments::Talk;

// A list is read, and its files are hashed, this much at a time.
constexpr size_t window_size = size_t{256} * 1024;

// A line may have this much beside its digest. The limit bounds the memory that a file with no lines takes.
constexpr size_t room_for_name = size_t{16} << 20;

size_t longest_line(std::span<const Algorithm> algorithms) {
  size_t size = 0;
  for (const Algorithm& algorithm : algorithms) size = std::max(size, algorithm.most_size());
  return (2 * size) + room_for_name;
}

// Whether a file has this name but for blanks at the end, which an editor may have added to the list.
bool exists_without_blanks(const std::string& name) {
  const size_t size = name.find_last_not_of(" \t") + 1;
  return size != name.size() && runtime::status_of(name.substr(0, size));
}

// Follows a signature in a list, by PGP, signify or minisign, whose base64 may look like a digest by chance.
class Armour {
 public:
  // Takes each line in turn.
  bool covers(std::string_view line) {
    if (line.starts_with("-----BEGIN PGP SIGNATURE")) in_block_ = true;
    if (line.starts_with("-----END PGP SIGNATURE")) in_block_ = false;
    const bool was_announced = std::exchange(
        is_announced_, line.starts_with("untrusted comment: ") || line.starts_with("trusted comment: "));
    if (is_announced_ || (in_block_ && (line.starts_with("Comment: ") || line.starts_with("Version: "))))
      return line.find('\r') == std::string_view::npos;
    return (in_block_ || was_announced) && resembles_signature(line);
  }

  [[nodiscard]] bool is_unclosed() const { return in_block_; }

 private:
  bool in_block_ = false;
  bool is_announced_ = false;  // The next line is a signature.
};

// One list's progress and tallies.
class ListCheck {
 public:
  // There is a reader for each algorithm.
  ListCheck(std::span<Algorithm> algorithms, std::span<ChecksumReader> readers, const SumArguments& options,
            Console& console, const std::string& path)
      : algorithms_(algorithms),
        readers_(readers),
        options_(options),
        console_(console),
        input_(path),
        longest_line_(longest_line(algorithms)),
        piped_(path == "-" || options.names_file == "-" || options.key_is_piped) {}

  bool run() {
    std::vector<char> buffer(window_size);
    std::string line;
    while (const size_t size = input_.read(buffer)) {
      whole_ = line_number_ == 0 && size < window_size && options_.files.size() == 1 && input_.is_regular();
      for (const char c : std::span(buffer).first(size)) {
        if (c == '\n') {
          take(std::exchange(line, {}));
        } else if (line.size() <= longest_line_) {
          line += c;
        }
      }
      check_files(awaits_further_lines() ? 1 : 0);
    }
    has_ending_ = false;
    take(line);
    if (armour_.is_unclosed() && unchecked_++ == 0)
      hint_ = "a PGP signature has no END line, so the list may be cut short";
    check_files();
    return conclude();
  }

 private:
  void take(std::string_view line) {
    const bool is_whole = line.size() <= longest_line_;
    if (++line_number_ == 1) line = without_bom(line);
    if (line.ends_with('\r')) line.remove_suffix(1);
    const bool is_armour = armour_.covers(line);
    if (line.empty()) return;
    if (line[0] == '#') {
      if (hides_checksum(line)) note_unchecked(line);
      return;
    }
    // A name ends at a zero byte. What follows is more of a list from -z, in UTF-16, or spoilt by a crash.
    const size_t zero = line.find('\0');
    if (is_whole && add_line(line)) {
      if (zero < line.size() - 1) note_unchecked(line);
      return;
    }
    if (!is_whole || zero != std::string_view::npos || (!is_armour && hides_checksum(line)))
      note_unchecked(line);
    ++improper_;
    if (options_.talk == Talk::warn) {
      whole_ = false;
      check_files();
      console_.complain(fmt::format("{}: {}: improperly formatted {} checksum line", input_.name(),
                                    line_number_, algorithms_[0].tags(algorithms_[0].size()).front()));
    }
  }

  // False where the line is improperly formatted.
  bool add_line(std::string_view line) {
    for (size_t i = 0; i < readers_.size(); ++i) {
      auto checksum = readers_[i].read(line);
      if (!checksum || (piped_ && drains_standard_input(checksum->name))) continue;
      add(algorithms_[i], std::move(*checksum));
      return true;
    }
    return false;
  }

  // Whether any part of the text between lone CRs seems to be a checksum.
  [[nodiscard]] bool hides_checksum(std::string_view text) const {
    for (;;) {
      const size_t end = text.find('\r');
      if (readers_[0].resembles_checksum(text.substr(0, end), has_ending_)) return true;
      if (end == std::string_view::npos) return false;
      text.remove_prefix(end + 1);
    }
  }

  void note_unchecked(std::string_view line) {
    ++unchecked_;
    if (hint_.empty()) hint_ = fmt::format("line {}: {}", line_number_, cause_for(line));
  }

  [[nodiscard]] std::string cause_for(std::string_view line) const {
    if (line.size() > longest_line_) return fmt::format("a line is longer than {} MiB", longest_line_ >> 20);
    if (line.find('\r') != std::string_view::npos) return "a lone CR: lines must end in LF or CRLF";
    if (line.find('\0') != std::string_view::npos) return "a zero byte, as from -z, UTF-16 or a crash";
    if (piped_ &&
        (line.ends_with(" -") || line.ends_with("*-") || line.find("(-)") != std::string_view::npos ||
         line.find("/dev/stdin") != std::string_view::npos))
      return "standard input is in use, so - can't be checked";
    return readers_[0].hint(line);
  }

  std::string_view without_bom(std::string_view line) {
    try {
      return spec::without_bom(line);
    } catch (const std::invalid_argument& encoding) {
      hint_ = encoding.what();
      return line;
    }
  }

  // The lines that --also wrote for one file share one read, as they must for standard input.
  void add(Algorithm& algorithm, Checksum checksum) {
    ++proper_;
    if (!last_job_has_room() || jobs_.back().name != checksum.name) {
      jobs_.push_back({std::move(checksum.name), {}});
      expected_.emplace_back();
    }
    jobs_.back().hashes.push_back(&algorithm.with_size(checksum.digest.size()));
    expected_.back().push_back(std::move(checksum.digest));
  }

  [[nodiscard]] bool last_job_has_room() const {
    return !jobs_.empty() && jobs_.back().hashes.size() < algorithms_.size();
  }

  // Whether the last file should wait for the list's next window. A pipe is answered at once where it can be.
  [[nodiscard]] bool awaits_further_lines() const {
    return last_job_has_room() && (input_.is_regular() || jobs_.back().name == "-");
  }

  // Checks the files that wait, but for the last `held_back`.
  void check_files(size_t held_back = 0) {
    const size_t count = jobs_.size() - held_back;
    const auto next = [&](size_t index, const FileDigests& file) {
      for (size_t i = 0; i < expected_[index].size(); ++i)
        judge(jobs_[index].name, file.error, file.error == 0 && file.digests[i] == expected_[index][i]);
    };
    const auto advance = [&](uint64_t bytes) {
      if (options_.talk != Talk::status)
        console_.advance(bytes, std::span(jobs_).first(whole_ ? jobs_.size() : 0));
    };
    hash_files(options_.hash, std::span(jobs_).first(count), {next, [&] { console_.flush(); }, advance});
    jobs_.erase(jobs_.begin(), jobs_.begin() + count);
    expected_.erase(expected_.begin(), expected_.begin() + count);
  }

  void judge(const std::string& name, int error, bool matches) {
    if (error == ENOENT && options_.ignore_missing && (options_.through_link || !exists_without_blanks(name)))
      return;
    std::string_view verdict = "OK";
    if (error != 0) {
      console_.complain(quoted_name(name) + ": " + std::strerror(error) +
                        std::string(error == ENOENT ? missing_file_hint(name) : ""));
      verdict = "FAILED open or read";
      ++unreadable_;
    } else if (!matches) {
      verdict = "FAILED";
      ++mismatched_;
    } else {
      ++matched_;
      if (options_.talk == Talk::quiet) return;
    }
    if (options_.talk != Talk::status) console_.print(verdict_line(name, verdict));
  }

  bool conclude() {
    const auto warn = [&](uint64_t count, std::string_view one, std::string_view many,
                          std::string_view fault) {
      if (count != 0)
        console_.complain(fmt::format("WARNING: {} {} {}", count, count == 1 ? one : many, fault));
    };
    // The programs of coreutils pass a list with lines that they can't read.
    const bool is_incomplete = unchecked_ != 0 && !options_.through_link;
    if (proper_ == 0) {
      console_.complain(input_.name() + ": no properly formatted checksum lines found");
      if (hint_.empty() && improper_ == 0) hint_ = "the list is empty, or has only comments";
      if (!hint_.empty()) console_.complain(input_.name() + ": " + hint_);
    } else if (options_.talk != Talk::status) {
      warn(improper_, "line is", "lines are", "improperly formatted");
      warn(unreadable_, "listed file", "listed files", "could not be read");
      warn(mismatched_, "computed checksum", "computed checksums", "did NOT match");
      if (is_incomplete) {
        warn(unchecked_, "checksum line was", "checksum lines were", "NOT checked");
        console_.complain(input_.name() + ": " + hint_);
      }
      if (options_.ignore_missing && matched_ == 0)
        console_.complain(input_.name() + ": no file was verified");
    }
    return matched_ != 0 && mismatched_ == 0 && unreadable_ == 0 && !is_incomplete &&
           (improper_ == 0 || !options_.strict);
  }

  std::span<Algorithm> algorithms_;
  std::span<ChecksumReader> readers_;
  const SumArguments& options_;
  Console& console_;
  Descriptor input_;
  size_t longest_line_;
  bool piped_;                                // Standard input is taken, so no line may name it.
  bool has_ending_ = true;                    // of the line that is being taken
  bool whole_ = false;                        // `jobs_` has every file of the run
  std::vector<FileJob> jobs_;                 // of the lines that wait to be checked
  std::vector<std::vector<Bytes>> expected_;  // for each hash of each job
  std::string hint_;                          // the cause, for the first line that went unchecked
  Armour armour_;
  uint64_t line_number_ = 0;
  uint64_t proper_ = 0, improper_ = 0, unchecked_ = 0, unreadable_ = 0, mismatched_ = 0, matched_ = 0;
};

}  // namespace

bool check_lists(std::span<Algorithm> algorithms, const SumArguments& options, Console& console) {
  std::vector<ChecksumReader> readers;
  for (const Algorithm& algorithm : algorithms) readers.emplace_back(algorithm, options.through_link);
  bool success = true;
  const auto fail = [&](const std::string& message) {
    console.complain(message);
    success = false;
  };
  const auto check = [&](const std::string& path) {
    if (options.key_is_piped && drains_standard_input(path)) return fail(piped_key_fault(path));
    try {
      success &= ListCheck(algorithms, readers, options, console, path).run();
    } catch (const std::system_error& error) {
      fail(error.what());
    }
  };
  for (const std::string& path : options.files) check(path);
  if (options.names_file) read_names(*options.names_file, {check, fail}, [&] { console.flush(); });
  return success;
}

}  // namespace hashjit::cli
