// A program's calls of `argument` and `given`, and the arguments that a caller binds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spec/language/graph.hpp"
#include "spec/language/language.hpp"
#include "spec/language/parameters.hpp"

namespace hashjit::spec::language {

// A bad argument is no fault of the program's, so it throws std::invalid_argument with no place in the text.
class Arguments {
 public:
  Arguments(Heap& heap, Graph& graph, std::span<const ArgumentSize> given)
      : heap_(heap), graph_(graph), given_(given), is_taken_(given.size()) {}

  [[nodiscard]] bool are_bound() const { return !given_.empty(); }
  bool is_given(const std::string& name) { return find(name) != given_.size(); }
  // A list with a word for each byte.
  Value bytes(const std::string& name, Value least, Value most);

  // Refuses an argument that no call took, and gives the name of the first that is needed but not bound.
  std::string finish();

 private:
  size_t find(const std::string& name);

  Heap& heap_;
  Graph& graph_;
  std::span<const ArgumentSize> given_;
  std::vector<bool> is_taken_;
  std::vector<std::string> names_;
  std::string needed_;
};

}  // namespace hashjit::spec::language
