// Reads overrides, and gives each parameter's value its one spelling.
#include "spec/language/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "spec/family.hpp"
#include "spec/language/refusal.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec::language {
namespace {

constexpr Decision as_parameter = {"a parameter's default or bound", "the hash itself"};

std::optional<Integer> from_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::string_view digits = without_0x(text);
  const std::optional<Integer> magnitude = from_digits(digits, digits == text ? 10 : 16);
  return magnitude && negative ? -*magnitude : magnitude;
}

size_t checked_length(size_t count) {
  if (count == 0 || count > max_parameter_words)
    refuse("a parameter has from 1 to {} words, and this has {}", max_parameter_words, count);
  return count;
}

}  // namespace

bool is_key(std::string_view text) {
  return !text.empty() && text.size() <= max_name_length && text[0] >= 'a' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

std::optional<std::string_view> Parameters::declare(std::string_view key) const {
  if (!is_key(key)) {
    refuse("a key is a lower-case letter and up to {} more, or digits or '_', and this is {}",
           max_name_length - 1, quote(key));
  }
  if (std::ranges::find(resolved_, key, &Parameter::key) != resolved_.end()) {
    refuse("the program already has a parameter '{}'; call param once, and keep its value", key);
  }
  if (resolved_.size() == max_parameters) refuse("a program has at most {} parameters", max_parameters);
  if (std::ranges::count(overrides_, key, &Setting::key) > 1) reject("{}: is given twice", key);
  const auto found = std::ranges::find(overrides_, key, &Setting::key);
  if (found == overrides_.end()) return std::nullopt;
  if (found->value.empty()) reject("{}: has no value", key);
  return found->value;
}

Integer Parameters::bounded(std::string_view key, std::optional<std::string_view> text, Value default_value,
                            Value low, Value high) const {
  const Integer standard = heap_.integer_for(as_parameter, default_value);
  const Integer lowest = heap_.integer_for(as_parameter, low),
                highest = heap_.integer_for(as_parameter, high);
  const std::optional<Integer> value = text ? from_signed(*text) : standard;
  if (value && *value >= lowest && *value <= highest) return *value;
  const std::string bounds = fmt::format("from {} to {}", decimal(lowest), decimal(highest));
  if (!text) refuse("the default of '{}' is {}, which is not {}", key, decimal(standard), bounds);
  reject("{}: {} is not a number {}", key, quote(*text), bounds);
}

Value Parameters::integer(std::string_view key, Value default_value, Value low, Value high) {
  const Integer value = bounded(key, declare(key), default_value, low, high);
  resolved_.push_back({std::string(key), decimal(value), value == heap_.number(default_value)});
  return heap_.integer(value);
}

Value Parameters::integers(std::string_view key, Value default_list, Value low, Value high) {
  const std::optional<std::string_view> text = declare(key);
  const size_t count = checked_length(heap_.items(default_list).size());
  const std::vector<std::string_view> items = split(text.value_or(""), ':');
  if (text && items.size() != count)
    reject("{}: takes exactly {}, and the list has {}", key, counted(count, "number"), items.size());
  const Value result = heap_.sequence(default_list.kind(), count);
  Parameter parameter = {std::string(key), "", true};
  for (size_t i = 0; i < count; ++i) {
    const Value standard = heap_.items(default_list)[i];
    const Integer value = bounded(key, text ? std::optional(items[i]) : std::nullopt, standard, low, high);
    heap_.items(result)[i] = heap_.integer(value);
    parameter.value.append(i == 0 ? "" : ":").append(decimal(value));
    parameter.is_default &= value == heap_.number(standard);
  }
  resolved_.push_back(std::move(parameter));
  return result;
}

// Some rules for an IV depend on the digest's size.
unsigned Parameters::digest_bits() const {
  const auto found = std::ranges::find(resolved_, "digest_bits", &Parameter::key);
  return found == resolved_.end() ? 0 : static_cast<unsigned>(from_decimal(found->value).value_or(0));
}

Value Parameters::words(std::string_view key, Value default_list, std::optional<Value> fewest) {
  const std::optional<std::string_view> text = declare(key);
  const size_t count = checked_length(heap_.items(default_list).size());
  const Integer least = fewest ? heap_.integer_for(as_parameter, *fewest) : Integer{count};
  if (least < 1 || least > Integer{count})
    refuse("the least length of '{}' is from 1 to its default's {}, not {}", key, count, decimal(least));
  Words standard;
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
  const Words words = text ? read_list(key, *text, standard, graph_.word_bits, digest_bits()) : standard;
  if (!fewest && words.size() != count)
    reject("{}: takes exactly {}, and the list has {}", key, counted(count, "word"), words.size());
  if (Integer{words.size()} < least || words.size() > max_parameter_words) {
    reject("{}: takes from {} to {} words, and the list has {}", key, decimal(least), max_parameter_words,
           words.size());
  }
  resolved_.push_back({std::string(key), list_text(words, graph_.word_bits), words == standard});
  if (words == standard) return default_list;
  const Value result = heap_.sequence(default_list.kind(), words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const bool was_word = heap_.items(default_list)[std::min(i, count - 1)].is_word();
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
    reject("unknown key {}; {}{}", quote(setting.key), printable(known, 300),
           did_you_mean(setting.key, keys));
  }
  return std::move(resolved_);
}

}  // namespace hashjit::spec::language
