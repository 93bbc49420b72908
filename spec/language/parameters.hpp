// A program's calls of `param`, and the keys that override them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "spec/language/graph.hpp"
#include "spec/language/language.hpp"

namespace hashjit::spec::language {

bool is_key(std::string_view text);

// A bad override is no fault of the program's, so it throws std::invalid_argument with no place in the text.
class Parameters {
 public:
  Parameters(Heap& heap, const Graph& graph, std::span<const Setting> overrides)
      : heap_(heap), graph_(graph), overrides_(overrides) {}

  Value integer(std::string_view key, Value default_value, Value low, Value high);
  Value integers(std::string_view key, Value default_list, Value low, Value high);
  // With `fewest`, an override may have that many words or more. Without, it has as many as the default.
  Value words(std::string_view key, Value default_list, std::optional<Value> fewest);

  // Refuses an override that no call took. The result is sorted by key.
  std::vector<Parameter> finish();

 private:
  // Checks that the key is a good and new one, and gives its override if there is one.
  [[nodiscard]] std::optional<std::string_view> declare(std::string_view key) const;
  [[nodiscard]] Integer bounded(std::string_view key, std::optional<std::string_view> text,
                                Value default_value, Value low, Value high) const;
  [[nodiscard]] unsigned digest_bits() const;

  Heap& heap_;
  const Graph& graph_;
  std::span<const Setting> overrides_;
  std::vector<Parameter> resolved_;
};

}  // namespace hashjit::spec::language
