// The command line of sha256sum, for any spec. getopt_long reads it, as in coreutils, so that
// abbreviations, ordering and POSIXLY_CORRECT mean the same.
#include "cli/sum/options.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <ranges>

#include "cli/input.hpp"
#include "cli/sum/algorithm.hpp"
#include "cli/sum/arguments.hpp"
#include "cli/sum/option_table.hpp"
#include "cli/text.hpp"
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
    {'l', "length", "BITS", "Digest length, a multiple of 8 (default: 0, the spec's)"},
    {0, "key-file", "FILE", "The raw key, for BLAKE2, BLAKE3, KMAC or SipHash"},
    {0, "hmac-key-file", "FILE", "Compute an HMAC, with the file's bytes as the key"},
    {0, "bind", "NAME=TEXT", "An argument that is no secret, such as a salt"},
    {0, "tag", "", "Print `SHA256 (name) = digest`"},
    {'b', "binary", "", "Put a star before each name"},
    {'t', "text", "", "Put a space before each name (the default)"},
    {'z', "zero", "", "End lines with a zero byte, and don't escape names"},
    {0, "backend", "NAME", "See `hashjit list` (default: HASHJIT_BACKEND or auto)"},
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

{1}
Example:
  {0} -a sha256,rounds=90 *.iso > SUMS
  {0} -a sha256,rounds=90 -c SUMS
  {0} -r --also md5 photos > SUMS
  {0} -a blake3 --key-file secret.key -c SUMS
)";

// As a `case`, a name that isn't in the table doesn't compile.
constexpr int code_of(std::string_view name) { return code_in(option_table, name); }

std::vector<option> long_names(std::string_view program) {
  std::vector<option> options = long_options(option_table);
  // Scripts for coreutils may use these abbreviations, which our own options would make ambiguous.
  for (const char* start : {"b", "bi", "bin"})
    options.push_back({start, no_argument, nullptr, code_of("binary")});
  options.push_back({"h", no_argument, nullptr, code_of("help")});
  if (program == "b2sum") options.push_back({"l", required_argument, nullptr, code_of("length")});
  options.emplace_back();
  return options;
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

// A second value might be meant for another spec, so the last doesn't simply count.
void add_once(std::map<std::string, std::string>& values, const std::string& name, std::string_view value) {
  if (values.emplace(name, value).second) return;
  throw BadUsage(fmt::format("{} is given twice; every spec gets the same arguments",
                             spec::for_terminal(option_for(name))));
}

// No message shows the text, which may be a key by mistake.
void add_text_argument(std::string_view setting, ArgumentSources& bound) {
  const size_t sign = setting.find('=');
  if (sign == 0 || sign == std::string_view::npos)
    throw BadUsage("--bind needs NAME=TEXT, as in context=backups");
  const std::string name(setting.substr(0, sign));
  if (name == "key" || name == "hmac_key")
    throw BadUsage("other users can read a command line, so --bind takes no key; use " + option_for(name));
  add_once(bound.texts, name, setting.substr(sign + 1));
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
    case code_of("key-file"): add_once(given.bound.key_files, "key", optarg); break;
    case code_of("hmac-key-file"): add_once(given.bound.key_files, "hmac_key", optarg); break;
    case code_of("bind"): add_text_argument(optarg, given.bound); break;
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

// What is read after a key would seem to be empty.
bool is_key_piped(const SumArguments& given) {
  const auto keys = std::ranges::count_if(given.bound.key_files | std::views::values, drains_standard_input);
  if (keys == 0) return false;
  if (keys > 1 || std::ranges::any_of(given.files, drains_standard_input) ||
      (given.names_file && drains_standard_input(*given.names_file)))
    throw BadUsage("standard input can't hold both a key and other input; name a file for one of them");
  return true;
}

}  // namespace

std::span<const SumOption> sum_options() { return option_table; }

SumArguments read_sum_arguments(const std::string& program, const HashOptions& hash, int argc, char** argv) {
  // musl doesn't look at the variable itself.
  const std::string letters =
      (std::getenv("POSIXLY_CORRECT") != nullptr ? "+" : "") + short_options(option_table);
  const std::vector<option> names = long_names(program);
  SumArguments given;
  given.hash = hash;
  for (int code = 0; (code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) != -1;) {
    if (!take_option(code, given)) throw BadUsage(option_fault(option_table, code, argv[optind - 1]));
    if (given.request != Request::work) return given;
  }
  given.files.assign(argv + optind, argv + argc);
  refuse_conflicts(given);
  if (given.files.empty() && !given.names_file) given.files = {given.recursive ? "." : "-"};
  given.tag |= !given.also.empty();
  given.through_link = program != own_name && given.bound.empty();
  given.key_is_piped = is_key_piped(given);
  return given;
}

std::string sum_help(const std::string& program, const std::string& default_spec) {
  // A link such as md5sum has a default of its own.
  const std::string spec_help = fmt::format("A spec, or a .toml or .hj file (default: {})", default_spec);
  auto table = option_table;
  std::ranges::find(table, 'a', &SumOption::letter)->help = spec_help;
  return fmt::format(help_page, program, option_help(table));
}

}  // namespace hashjit::cli
