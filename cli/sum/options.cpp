// The command line of sha256sum, for any spec. getopt_long reads it, as in coreutils, so that
// abbreviations, ordering and POSIXLY_CORRECT mean the same.
#include "cli/sum/options.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <array>
#include <climits>

#include "cli/sum/algorithm.hpp"
#include "cli/sum/arguments.hpp"
#include "cli/text.hpp"
#include "engine/lab/table.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

using Talk = SumArguments::Talk;
using Request = SumArguments::Request;

constexpr auto option_table = std::to_array<SumOption>({
    {'a', "algorithm", "SPEC", "A spec, or a .toml or .hj file (default: sha256)"},
    {0, "also", "SPEC", "A further digest from the same read; implies --tag"},
    {'c', "check", "", "Read the files as checksum lists, and check them"},
    {'r', "recursive", "", "Hash the regular files in folders, following no links"},
    {0, "files0-from", "FILE", "Read the names from FILE, each ended by a zero byte"},
    {'l', "length", "BITS", "The digest's length, a multiple of 8 (default: 0, the spec's)"},
    {0, "tag", "", "Print `SHA256 (name) = digest`"},
    {'b', "binary", "", "Put a star before each name"},
    {'t', "text", "", "Put a space before each name (the default)"},
    {'z', "zero", "", "End lines with a zero byte, and don't escape names"},
    {0, "backend", "NAME", "See `hashjit list` (default: HASHJIT_BACKEND, else auto)"},
    {0, "lanes", "N", "The most hashes in flight on a thread"},
    {0, "threads", "N", "Threads to use (default: 0, every core)"},
    {'h', "help", "", "Print this help message and exit"},
    {0, "version", "", "Print the version and exit"},
    {0, "ignore-missing", "", "Pass over files that don't exist", true},
    {0, "quiet", "", "Print only the files that fail", true},
    {0, "status", "", "Print no verdicts: the exit status tells", true},
    {0, "strict", "", "Fail on an improperly formatted line, even one with no checksum", true},
    {'w', "warn", "", "Name each improperly formatted line", true},
});

constexpr std::string_view own_name = "hashjit sum";

constexpr std::string_view help_page = R"(Print or check checksums, as sha256sum does
Usage: {0} [OPTIONS] [FILE...]

With no FILE, or for -, standard input is read. With -r, no FILE means `.`.

Options:
{1}
With --check:
{2}
Example:
  {0} -a sha256,rounds=90 *.iso > SUMS
  {0} -a sha256,rounds=90 -c SUMS
  {0} -r --also md5 photos > SUMS
)";

// What getopt_long returns for an option: its letter, or a number that no letter has. As a `case`, a name
// that isn't in the table doesn't compile.
constexpr int code_of(std::string_view name) {
  const auto place = std::ranges::find(option_table, name, &SumOption::name) - option_table.begin();
  const char letter = option_table.at(place).letter;
  return letter != 0 ? letter : UCHAR_MAX + 1 + static_cast<int>(place);
}

// The first colon makes getopt_long keep quiet, and tell a missing value from an unknown option.
std::string short_options() {
  std::string letters = ":";
  for (const SumOption& known : option_table) {
    if (known.letter != 0) letters += fmt::format("{}{}", known.letter, known.kind.empty() ? "" : ":");
  }
  return letters;
}

std::vector<option> long_options(std::string_view program) {
  std::vector<option> options;
  for (const SumOption& known : option_table) {
    const int has_value = known.kind.empty() ? no_argument : required_argument;
    options.push_back({known.name.data(), has_value, nullptr, code_of(known.name)});
  }
  // Scripts for coreutils may use `--b`, and `--l` with b2sum, which our own options would make ambiguous.
  options.push_back({"b", no_argument, nullptr, code_of("binary")});
  if (program == "b2sum") options.push_back({"l", required_argument, nullptr, code_of("length")});
  options.emplace_back();
  return options;
}

// Why getopt_long returned `code`. getopt's messages would send an argument's control characters to the
// terminal.
std::string option_fault(int code, std::string_view argument) {
  const std::string shown = spec::for_terminal(argument);
  if (code == ':') return fmt::format("option '{}' requires an argument", shown);
  if (optopt != 0) {
    for (const SumOption& known : option_table) {
      if (code_of(known.name) == optopt)
        return fmt::format("option '--{}' doesn't allow an argument", known.name);
    }
    return fmt::format("invalid option -- '{}'",
                       spec::for_terminal(std::string(1, static_cast<char>(optopt))));
  }
  const std::string_view start = argument.substr(2, argument.find('=') - 2);
  std::string matches;
  for (const SumOption& known : option_table) {
    if (known.name.starts_with(start)) matches += fmt::format(" '--{}'", known.name);
  }
  if (matches.empty()) return fmt::format("unrecognized option '{}'", shown);
  return fmt::format("option '{}' is ambiguous; possibilities:{}", shown, matches);
}

size_t size_for_length(std::string_view text) {
  try {
    const uint64_t bits = parse_number("--length", text, 0, 8 * longest_sum_size);
    if (bits % 8 == 0) return bits / 8;
  } catch (const std::invalid_argument& error) {
    throw BadLength(error.what());
  }
  throw BadLength(fmt::format("--length {} is not a multiple of 8", text));
}

// False where getopt_long found a fault.
bool take_option(int code, SumArguments& given) {
  switch (code) {
    case code_of("algorithm"): given.hash.spec = optarg; break;
    case code_of("also"): given.also.emplace_back(optarg); break;
    case code_of("check"): given.check = true; break;
    case code_of("recursive"): given.recursive = true; break;
    case code_of("files0-from"): given.names_file = optarg; break;
    case code_of("length"): given.size = size_for_length(optarg); break;
    case code_of("tag"): given.binary = given.tag = true; break;
    case code_of("binary"): given.binary = true; break;
    case code_of("text"): given.binary = false; break;
    case code_of("zero"): given.zero = true; break;
    case code_of("backend"): given.hash.backend = optarg; break;
    case code_of("lanes"): given.hash.lanes = parse_number("--lanes", optarg, 0, UINT_MAX); break;
    case code_of("threads"): given.hash.threads = parse_number("--threads", optarg, 0, UINT_MAX); break;
    case code_of("help"): given.request = Request::help; break;
    case code_of("version"): given.request = Request::version; break;
    case code_of("ignore-missing"): given.ignore_missing = true; break;
    case code_of("quiet"): given.talk = Talk::quiet; break;
    case code_of("status"): given.talk = Talk::status; break;
    case code_of("strict"): given.strict = true; break;
    case code_of("warn"): given.talk = Talk::warn; break;
    default: return false;
  }
  return true;
}

void refuse_conflicts(const SumArguments& given) {
  if (given.tag && given.binary == false) throw BadUsage("--tag can't be followed by --text");
  if (given.check && (given.zero || given.binary))
    throw BadUsage("--check can't be used with --zero, --tag, --binary or --text");
  if (!given.check && (given.ignore_missing || given.strict || given.talk != Talk::usual))
    throw BadUsage("--ignore-missing, --quiet, --status, --strict and --warn need --check");
  if (!given.also.empty() && given.binary == false)
    throw BadUsage("--also implies --tag, so it can't be used with --text");
  if (given.check && given.recursive)
    throw BadUsage("--check can't be used with --recursive: a list names its own files");
  if (given.names_file && !given.files.empty()) {
    throw BadUsage(fmt::format("extra operand {}: file operands can't be combined with --files0-from",
                               quoted_name(given.files.front())));
  }
}

}  // namespace

std::span<const SumOption> sum_options() { return option_table; }

SumArguments read_sum_arguments(const std::string& program, const HashOptions& hash, int argc, char** argv) {
  const std::string letters = short_options();
  const std::vector<option> names = long_options(program);
  SumArguments given;
  given.through_link = program != own_name;
  given.hash = hash;
  for (int code = 0; (code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) != -1;) {
    if (!take_option(code, given)) throw BadUsage(option_fault(code, argv[optind - 1]));
    if (given.request != Request::work) return given;
  }
  given.files.assign(argv + optind, argv + argc);
  refuse_conflicts(given);
  if (given.files.empty() && !given.names_file) given.files = {given.recursive ? "." : "-"};
  given.tag |= !given.also.empty();
  return given;
}

std::string sum_help(const std::string& program, const std::string& default_spec) {
  std::vector<engine::TableRow> general, for_check;
  for (const SumOption& known : option_table) {
    const std::string letter = known.letter != 0 ? fmt::format("-{},", known.letter) : "";
    std::string help(known.help);
    // A link such as md5sum has a default of its own.
    if (known.letter == 'a') help.replace(help.rfind(' ') + 1, std::string::npos, default_spec + ")");
    (known.only_with_check ? for_check : general)
        .push_back({fmt::format("{}--{} {}", letter, known.name, known.kind), help});
  }
  const std::vector<engine::TableColumn> columns = {{""}, {""}};
  return fmt::format(help_page, program, engine::table(columns, general), engine::table(columns, for_check));
}

}  // namespace hashjit::cli
