// The command line of b3sum, which takes no abbreviation and no option twice.
#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <array>
#include <map>

#include "cli/b3sum/b3sum.hpp"
#include "cli/sum/option_table.hpp"
#include "cli/text.hpp"
#include "runtime/threads.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

constexpr auto b3sum_options = std::to_array<SumOption>({
    {0, "keyed", "", "Take a key of 32 raw bytes from standard input"},
    {0, "derive-key", "CONTEXT", "Derive a key from each file, for this context"},
    {'l', "length", "LEN", "Bytes of output (default: 32)"},
    {0, "seek", "SEEK", "Bytes of output to pass over first (default: 0)"},
    {0, "num-threads", "NUM", "The most threads to use (default: 0, every core)"},
    {0, "no-mmap", "", "Read one file at a time, on one thread"},
    {0, "no-names", "", "Print only the digests"},
    {0, "raw", "", "Write one file's digest as bytes, and not as hex"},
    {0, "tag", "", "Print `BLAKE3 (name) = digest`"},
    {'c', "check", "", "Read the files as checksum lists, and check them"},
    {'h', "help", "", "Print this help message and exit"},
    {'V', "version", "", "Print the version and exit"},
    {0, "quiet", "", "Print only the files that fail", true},
});

// What --seek passes over is computed, which takes seconds for so much.
constexpr uint64_t farthest_seek = uint64_t{1} << 35;

// By each option's long name. A flag has an empty value.
using GivenOptions = std::map<std::string_view, std::string_view>;

GivenOptions read_command_line(int argc, char** argv, std::vector<std::string>& operands) {
  // The dash makes getopt_long give the operands in their turn, with this code.
  constexpr int operand = 1;
  const std::string letters = "-" + short_options(b3sum_options);
  std::vector<option> names = long_options(b3sum_options);
  names.emplace_back();
  GivenOptions given;
  while (optind < argc) {
    const std::string_view word = argv[optind];
    const int code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr);
    if (code == -1) break;
    if (code == operand) {
      operands.emplace_back(optarg);
      continue;
    }
    const auto known = std::ranges::find(names, code, &option::val);
    if (known == names.end()) throw BadUsage(option_fault(b3sum_options, code, word));
    if (word.starts_with("--") && !word.substr(2).starts_with(known->name))
      throw BadUsage(fmt::format("unrecognized option '{}'; did you mean '--{}'?", word, known->name));
    // An empty variable of the shell must not turn the next option into a context.
    if (optarg == argv[optind - 1] && optarg[0] == '-' && optarg[1] != 0)
      throw BadUsage(
          fmt::format("--{0} needs a value; one that starts with - is written --{0}=VALUE", known->name));
    if (!given.emplace(known->name, optarg != nullptr ? optarg : "").second)
      throw BadUsage(fmt::format("--{} is given twice", known->name));
  }
  operands.insert(operands.end(), argv + std::min(optind, argc), argv + argc);
  return given;
}

uint64_t number_in(const GivenOptions& given, std::string_view name, uint64_t usual) {
  if (!given.contains(name)) return usual;
  std::string_view digits = given.at(name);
  if (digits.starts_with('=')) digits.remove_prefix(1);  // as in -l=64
  if (digits.starts_with('+')) digits.remove_prefix(1);
  if (const auto number = spec::from_decimal(digits)) return *number;
  throw BadUsage(fmt::format("--{} needs a decimal number below 2^64, not {}", name, spec::quote(digits)));
}

void refuse_b3sum_conflicts(const GivenOptions& given, size_t file_count) {
  for (const std::string_view other : {"keyed", "derive-key", "length", "no-names", "raw", "tag"}) {
    if (given.contains("check") && given.contains(other))
      throw BadUsage(fmt::format("--check can't be used with --{}", other));
  }
  if (given.contains("keyed") && given.contains("derive-key"))
    throw BadUsage("--keyed can't be used with --derive-key");
  if (given.contains("keyed") && file_count == 0)
    throw BadUsage("--keyed needs a FILE, since standard input holds the key");
  if (given.contains("quiet") && !given.contains("check")) throw BadUsage("--quiet needs --check");
  if (given.contains("raw") && file_count > 1) throw BadUsage("--raw takes only one FILE");
}

}  // namespace

B3sumArguments read_b3sum_arguments(int argc, char** argv) {
  using Request = SumArguments::Request;
  B3sumArguments options;
  const GivenOptions given = read_command_line(argc, argv, options.files);
  if (given.contains("version")) options.request = Request::version;
  if (given.contains("help")) options.request = Request::help;
  if (options.request != Request::work) return options;

  refuse_b3sum_conflicts(given, options.files.size());
  if (options.files.empty()) options.files = {"-"};
  if (given.contains("derive-key")) options.context = given.at("derive-key");
  if (!is_utf8(options.context.value_or(""))) throw BadUsage("the context of --derive-key isn't UTF-8");
  options.length = number_in(given, "length", options.length);
  options.seek = number_in(given, "seek", 0);
  if (options.seek > farthest_seek)
    throw BadUsage("--seek is at most 2^35, since hashjit computes the bytes that it passes over");
  if (const uint64_t threads = number_in(given, "num-threads", 0);
      threads != 0 && threads < runtime::core_count())
    options.reading.threads = static_cast<unsigned>(threads);
  // No file is ever mapped. People give the option for a disk that seeks slowly.
  if (given.contains("no-mmap")) options.reading.threads = options.reading.lanes = 1;
  options.keyed = given.contains("keyed");
  options.no_names = given.contains("no-names");
  options.raw = given.contains("raw");
  options.tag = given.contains("tag");
  options.check = given.contains("check");
  options.quiet = given.contains("quiet");
  return options;
}

std::string b3sum_help() {
  return "Print or check BLAKE3 checksums\nUsage: b3sum [OPTIONS] [FILE...]\n\n"
         "With no FILE, or for -, standard input is read.\n\n" +
         option_help(b3sum_options);
}

}  // namespace hashjit::cli
