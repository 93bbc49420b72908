// Reads overrides, and gives each parameter's value its one spelling.
#include "spec/language/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "spec/language/refusal.hpp"
#include "spec/text.hpp"

namespace hashjit::spec::language {
namespace {

constexpr Decision as_parameter = {"a parameter's default or bound", "the hash itself"};

[[noreturn]] void refuse_override(std::string_view key, std::string_view cause) {
  throw std::invalid_argument(fmt::format("{}: {}", key, cause));
}

std::optional<Integer> from_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::string_view digits = without_0x(text);
  const std::optional<Integer> magnitude = from_digits(digits, digits == text ? 10 : 16);
  return magnitude && negative ? -*magnitude : magnitude;
}

}  // namespace

const std::string* Parameters::declare(std::string_view key) const {
  const bool well_formed =
      !key.empty() && key.size() <= max_name_length && key[0] >= 'a' &&
      key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
  if (!well_formed) {
    refuse("a key is a lower-case letter and up to {} more, or digits or '_', and this is {}",
           max_name_length - 1, quote(key));
  }
  if (std::ranges::find(resolved_, key, &Parameter::key) != resolved_.end()) {
    refuse("the program already has a parameter '{}'; call param once, and keep its value", key);
  }
  if (resolved_.size() == max_parameters) refuse("a program has at most {} parameters", max_parameters);
  if (std::ranges::count(overrides_, key, &Setting::key) > 1) refuse_override(key, "is given twice");
  const auto found = std::ranges::find(overrides_, key, &Setting::key);
  if (found == overrides_.end()) return nullptr;
  if (found->value.empty()) refuse_override(key, "has no value");
  return &found->value;
}

Value Parameters::integer(std::string_view key, Value default_value, Value low, Value high) {
  const std::string* text = declare(key);
  const Integer standard = heap_.integer_for(as_parameter, default_value);
  const Integer lowest = heap_.integer_for(as_parameter, low),
                highest = heap_.integer_for(as_parameter, high);
  const std::optional<Integer> value = text != nullptr ? from_signed(*text) : standard;
  if (!value || *value < lowest || *value > highest) {
    const std::string bounds = fmt::format("from {} to {}", decimal(lowest), decimal(highest));
    if (text == nullptr) refuse("the default of '{}' is {}, which is not {}", key, decimal(standard), bounds);
    refuse_override(key, fmt::format("{} is not a number {}", quote(*text), bounds));
  }
  resolved_.push_back({std::string(key), decimal(*value), *value == standard});
  return heap_.integer(*value);
}

std::vector<uint64_t> Parameters::parse_words(std::string_view key, std::string_view text,
                                              size_t count) const {
  std::vector<uint64_t> words;
  for (const std::string_view item : split(text, ':')) {
    const std::string_view digits = without_0x(item);
    if (digits.empty() || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
      refuse_override(key, fmt::format("{} is not a hex word", quote(item)));
    }
    const std::optional<Integer> word = from_digits(digits, 16);
    if (!word || *word > graph_.mask()) {
      refuse_override(key, fmt::format("{} doesn't fit in {} bits", quote(item), graph_.word_bits));
    }
    words.push_back(static_cast<uint64_t>(*word));
  }
  if (words.size() != count) {
    refuse_override(
        key, fmt::format("takes exactly {}, and the list has {}", counted(count, "word"), words.size()));
  }
  return words;
}

Value Parameters::words(std::string_view key, Value default_list) {
  const std::string* text = declare(key);
  const size_t count = heap_.items(default_list).size();
  if (count == 0 || count > max_parameter_words) {
    refuse("a parameter has from 1 to {} words, and this has {}", max_parameter_words, count);
  }
  std::vector<uint64_t> standard;
  for (const Value item : heap_.items(default_list)) {
    if (item.is(Value::Kind::data_word)) refuse_to_decide(item, as_parameter);
    if (!item.is_number()) refuse("a parameter's list holds words, and this one holds {}", describe(item));
    // Otherwise the default would differ from an override that spells it.
    if (heap_.number(item) != graph_.constant_of(item)) {
      refuse("the default of '{}' holds {}, which is not a word of {} bits", key, decimal(heap_.number(item)),
             graph_.word_bits);
    }
    standard.push_back(graph_.constant_of(item));
  }
  const std::vector<uint64_t> words = text != nullptr ? parse_words(key, *text, count) : standard;
  resolved_.push_back({std::string(key), fmt::format("{:0{}x}", fmt::join(words, ":"), graph_.word_bits / 4),
                       words == standard});
  if (words == standard) return default_list;
  const Value result = heap_.sequence(default_list.kind(), count);
  for (size_t i = 0; i < count; ++i) {
    const bool was_word = heap_.items(default_list)[i].is_word();
    heap_.items(result)[i] = was_word ? heap_.constant_word(words[i]) : heap_.integer(words[i]);
  }
  return result;
}

std::vector<Parameter> Parameters::finish() {
  std::ranges::sort(resolved_, {}, &Parameter::key);
  for (const Setting& setting : overrides_) {
    if (std::ranges::find(resolved_, setting.key, &Parameter::key) != resolved_.end()) continue;
    std::vector<std::string_view> keys;
    for (const Parameter& parameter : resolved_) keys.push_back(parameter.key);
    const std::string known = keys.empty() ? "the program has no keys"
                                           : fmt::format("the program's keys are {}", fmt::join(keys, ", "));
    throw std::invalid_argument(fmt::format("unknown key {}; {}{}", quote(setting.key), printable(known, 300),
                                            did_you_mean(setting.key, keys)));
  }
  return std::move(resolved_);
}

}  // namespace hashjit::spec::language
