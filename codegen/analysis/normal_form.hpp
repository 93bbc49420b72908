// Normal forms, in which the many spellings of one formula are equal. Equal forms always mean equal values.
// The reverse isn't promised: what doesn't fit a form counts as an unknown word of its own.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "codegen/analysis/compression.hpp"

namespace hashjit::codegen {

// An unknown word, rotated to the right.
struct Atom {
  Value value = no_value;
  uint8_t rotation = 0;

  auto operator<=>(const Atom&) const = default;
};

// Each bit of the result depends on the same bit of a few atoms. A row of the truth table is a whole word,
// with an answer for each bit, so that masks and shifts fit too.
struct Bitwise {
  static constexpr size_t most_atoms = 4;
  std::array<Atom, most_atoms> atoms;  // in order, and only those that matter
  size_t size = 0;
  std::array<uint64_t, 1U << most_atoms> rows = {};  // Bit i of a row's number is atom i.

  auto operator<=>(const Bitwise&) const = default;
};

// A constant plus multiples of terms. A term is the `and` of some atoms, since every Boolean function is a
// sum of those in just one way. So (e & f) + (~e & g) and g ^ (e & (f ^ g)) have the same form.
struct Sum {
  using Term = std::array<Atom, 3>;
  std::vector<std::pair<Term, uint64_t>> terms;  // in order, and none times zero
  uint64_t constant = 0;

  bool operator==(const Sum&) const = default;
};

class NormalForms {
 public:
  // `is_opaque` marks the nodes that are to stay unknown words, whatever they are made of.
  NormalForms(const Graph& graph, unsigned word_bits, const std::vector<bool>& is_opaque);

  [[nodiscard]] Bitwise bitwise(Value value) const;
  const Sum& sum(Value value);
  // The sum of an addition's own operands, even if it is opaque.
  Sum definition(Value addition);

  // The formulas that a graph is compared with. Each gives nothing if it has too many atoms.
  [[nodiscard]] Bitwise rotated(const Bitwise& x, unsigned amount) const;
  [[nodiscard]] std::optional<Bitwise> logic(uint64_t table, const Bitwise& x, const Bitwise& y,
                                             const Bitwise& z) const;
  [[nodiscard]] std::optional<Bitwise> sigma(const Bitwise& x, const spec::Sigma& amounts, bool shifts) const;
  Sum sum(const Bitwise& x);
  [[nodiscard]] Sum plus(const Sum& x, const Sum& y, uint64_t times = 1) const;

 private:
  [[nodiscard]] Bitwise masked(Bitwise x, uint64_t mask) const;
  [[nodiscard]] std::optional<Bitwise> bitwise_of(const Node& node) const;

  const Graph& graph_;
  unsigned word_bits_;
  uint64_t ones_;
  std::vector<std::unique_ptr<const Bitwise>> bitwise_;
  std::vector<std::optional<Sum>> sums_;
  std::map<Bitwise, Value>
      whole_terms_;  // functions that are a term as they stand, with numbers past the graph's
};

}  // namespace hashjit::codegen
