#include "cli/sum/hash_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "cli/input.hpp"
#include "cli/sum/checksum_line.hpp"
#include "cli/text.hpp"
#include "spec/text.hpp"

namespace hashjit::cli {
namespace {

using namespace std::string_view_literals;

// Only HMAC takes so much. The limit stops the reading of a device or of a wrong file.
constexpr size_t longest_key = size_t{64} * 1024;

engine::WipedVector<char> read_key(const std::string& name, const std::string& path) {
  // People who know OpenSSL type the key itself, so a path that is no file's isn't shown.
  if (path != "-" && !runtime::status_of(path))
    throw std::invalid_argument(option_for(name) + " takes a file's name, and there is no such file");
  Descriptor file(path);
  engine::WipedVector<char> key(longest_key + 1);
  const size_t size = file.fill(key);
  if (size > longest_key)
    throw std::invalid_argument(fmt::format("{} is longer than 64 KiB, which no key may be", file.name()));
  // BLAKE2 takes an empty key for none.
  if (size == 0) throw std::invalid_argument(file.name() + " is empty, so it holds no key");
  key.resize(size);
  return key;
}

bool takes(const Hash& plain, const std::vector<Argument>& arguments) {
  try {
    (void)plain.bind(arguments);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool drains_standard_input(const std::string& path) {
  if (path == "-") return true;
  const std::optional<FileStatus> file = runtime::status_of(path);
  if (!file || file->kind != FileKind::pipe) return false;
  const std::optional<FileStatus> input = runtime::status_of(runtime::handle_of(stdin));
  return input && input->is_same_file(*file);
}

std::string piped_key_fault(const std::string& path) {
  return quoted_name(path) + ": standard input holds the key, so it can't be read as a file";
}

HashArguments::HashArguments(const ArgumentSources& sources) : texts_(sources.texts) {
  for (const auto& [name, path] : sources.key_files) keys_.emplace(name, read_key(name, path));
}

Hash HashArguments::bind(const Hash& plain) const {
  const spec::Spec& spec = spec_of(plain);
  const auto refusal = [&](const std::string& cause) {
    return std::invalid_argument(fmt::format("{}: {}", spec::printable(plain.spec(), 80), cause));
  };
  if (spec.needs_argument()) {
    const std::string& name = spec.program->needed_argument;
    if (!keys_.contains(name) && !texts_.contains(name))
      throw refusal(
          fmt::format("this hash needs the argument '{}'; give it with {}", name, option_for(name)));
  }
  if (keys_.empty() && texts_.empty()) return plain;

  std::vector<Argument> arguments;
  for (const auto& [name, key] : keys_) arguments.push_back({name.c_str(), key});
  for (const auto& [name, text] : texts_) arguments.push_back({name.c_str(), text});
  try {
    return plain.bind(arguments);
  } catch (const Error& error) {
    if (error.status() != HASHJIT_BAD_INPUT) throw;
    throw refusal(error.what() + advice(plain, arguments));
  }
}

// Only the arguments' sizes decide whether a hash takes them, so trying other sizes finds the likely slip.
std::string HashArguments::advice(const Hash& plain, std::vector<Argument> arguments) const {
  const auto key = std::ranges::find_if(arguments, [](const Argument& one) { return one.name == "key"sv; });
  if (key == arguments.end() || keys_.size() > 1) return "";
  if (!spec_of(plain).program) return "\nfor an HMAC, use " + option_for("hmac_key");
  const std::string_view whole(keys_.at("key").data(), key->bytes.size());
  const auto fits = [&](size_t size) {
    key->bytes = whole.substr(0, size);
    return size != 0 && takes(plain, arguments);
  };
  std::string_view line = whole;
  if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
  constexpr const char* rule = "\na key is read byte for byte";
  if (is_hex_bytes(line) && fits(line.size() / 2))
    return fmt::format("{}, and this one looks like hex; `xxd -r -p` decodes it", rule);
  if (fits(line.size()))
    return fmt::format("{}, and this one ends in a newline; `printf %s` writes none", rule);
  return fmt::format("{}, with nothing decoded or trimmed", rule);
}

std::string HashArguments::tag_prefix() const { return keys_.contains("hmac_key") ? "HMAC-" : ""; }

std::string HashArguments::tag_suffix() const {
  std::string suffix = keys_.contains("key") ? "+key" : "";
  for (const auto& [name, text] : texts_) suffix += "+" + name;
  return suffix;
}

}  // namespace hashjit::cli
