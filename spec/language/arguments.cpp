#include "spec/language/arguments.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "spec/language/refusal.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec::language {

size_t Arguments::find(const std::string& name) {
  if (std::ranges::count(names_, name) == 0) names_.push_back(name);
  if (names_.size() > max_arguments) refuse("a program has at most {} arguments", max_arguments);
  if (!is_key(name) || name == "hmac_key")
    refuse("an argument is named as a parameter is, but not hmac_key, and this is {}", quote(name));
  return std::ranges::find(given_, name, &ArgumentSize::name) - given_.begin();
}

Value Arguments::bytes(const std::string& name, Value least, Value most) {
  constexpr Decision as_bound = {"a bound of an argument's size", "the hash itself"};
  const Integer low = heap_.integer_for(as_bound, least), high = heap_.integer_for(as_bound, most);
  if (low < 0 || high < low || high > Integer{max_argument_size})
    refuse("an argument's bounds are in order, from 0 to {} bytes", max_argument_size);
  const size_t index = find(name);
  if (index == given_.size()) {
    if (low != 0 && are_bound()) reject("this hash needs the argument '{}'", name);
    if (low != 0 && needed_.empty()) needed_ = name;
    const Value zeros = heap_.sequence(Value::Kind::list, low);
    std::ranges::fill(heap_.items(zeros), heap_.constant_word(0));
    return zeros;
  }
  const size_t size = given_[index].size;
  if (size < low || size > high) {
    reject("the argument '{}' has {}, and this hash takes {}", name, counted(size, "byte"),
           low == high ? decimal(low) : fmt::format("from {} to {}", decimal(low), decimal(high)));
  }
  is_taken_[index] = true;
  size_t place = 0;
  for (const ArgumentSize& earlier : given_.first(index)) place += earlier.size;
  const Value list = heap_.sequence(Value::Kind::list, size);
  for (Value& item : heap_.items(list)) item = graph_.input(from_nothing, place++);
  return list;
}

std::string Arguments::finish() {
  const size_t unused = std::ranges::find(is_taken_, false) - is_taken_.begin();
  if (unused == given_.size()) return needed_;
  names_.emplace_back("hmac_key");
  reject("this hash has no use for the argument {} here; it takes {}", quote(given_[unused].name),
         fmt::format("{}", fmt::join(names_, ", ")));
}

}  // namespace hashjit::spec::language
