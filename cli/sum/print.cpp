// `hashjit sum` without -c: prints the lines of a checksum list.
#include <fmt/format.h>

#include <cstring>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/sum/checksum_line.hpp"
#include "cli/sum/file_hasher.hpp"
#include "cli/sum/names.hpp"
#include "cli/sum/sum.hpp"
#include "cli/text.hpp"

namespace hashjit::cli {
namespace {

// Names are gathered across folders into batches, which are large enough to keep every lane busy and small
// enough that memory doesn't grow with the number of files.
constexpr size_t most_batch_files = 8192;
constexpr size_t most_batch_bytes = size_t{2} << 20;  // of names

class SumPrinter {
 public:
  SumPrinter(std::span<Algorithm> algorithms, const SumArguments& options, Console& console)
      : options_(options), console_(console) {
    for (Algorithm& algorithm : algorithms) {
      hashes_.push_back(&algorithm.with_size(algorithm.size()));
      styles_.push_back({options.tag ? algorithm.tags(algorithm.size()).front() : "",
                         options.binary.value_or(false), options.zero});
    }
  }

  bool run() {
    for (const std::string& name : options_.files) take(name);
    if (options_.names_file) {
      read_names(
          *options_.names_file,
          {[&](const std::string& name) { take(name); }, [&](const std::string& message) { fail(message); }},
          [&] { print_batch(); });
    }
    print_batch(true);
    if (left_out_ != 0) {
      console_.complain(fmt::format("left out {} {}: -r takes no symbolic link, named pipe, socket or device",
                                    left_out_, left_out_ == 1 ? "entry" : "entries"));
    }
    return success_;
  }

 private:
  void take(const std::string& given) {
    // A list with slashes can be checked on any system.
    const std::string name = runtime::with_slashes(given);
    if (options_.key_is_piped && drains_standard_input(name)) return fail(piped_key_fault(name));
    const auto found = [&](const std::string& path) { add({path, hashes_, true}); };
    const auto fault = [&](const std::string& message) { fail(message); };
    const auto left_out =
        options_.recursive && name != "-" ? walk_folder(name, {found, fault}) : std::nullopt;
    if (!left_out) return add({name, hashes_});
    left_out_ += *left_out;
  }

  void add(FileJob job) {
    batch_bytes_ += job.name.size();
    batch_.push_back(std::move(job));
    // Operands are in memory already, and as one batch they let progress show its share of the whole.
    const bool only_operands = !options_.recursive && !options_.names_file;
    if (!only_operands && (batch_.size() >= most_batch_files || batch_bytes_ >= most_batch_bytes))
      print_batch();
  }

  // A message comes after the lines of the files before it.
  void fail(const std::string& message) {
    print_batch();
    console_.complain(message);
    success_ = false;
  }

  void print_batch(bool is_last = false) {
    if (batch_.empty()) return;
    const bool is_whole_run = std::exchange(is_first_batch_, false) && is_last;
    const auto whole_run = std::span(batch_).first(is_whole_run ? batch_.size() : 0);
    hash_files(options_.hash, batch_,
               {[&](size_t index, const FileDigests& file) { print_file(batch_[index].name, file); },
                [&] { console_.flush(); }, [&](uint64_t bytes) { console_.advance(bytes, whole_run); }});
    batch_.clear();
    batch_bytes_ = 0;
  }

  void print_file(const std::string& name, const FileDigests& file) {
    if (file.error != 0) {
      console_.complain(quoted_name(name) + ": " + std::strerror(file.error));
      success_ = false;
    }
    for (size_t i = 0; i < file.digests.size(); ++i)
      console_.print(checksum_line(styles_[i], file.digests[i], name));
  }

  const SumArguments& options_;
  Console& console_;
  std::vector<const SizedHash*> hashes_;
  std::vector<LineStyle> styles_;  // one for each hash
  std::vector<FileJob> batch_;
  size_t batch_bytes_ = 0;
  uint64_t left_out_ = 0;  // by walks
  bool is_first_batch_ = true;
  bool success_ = true;
};

}  // namespace

bool print_sums(std::span<Algorithm> algorithms, const SumArguments& options, Console& console) {
  return SumPrinter(algorithms, options, console).run();
}

}  // namespace hashjit::cli
