// Builds a Program. Building is optimising: constants fold, equal values are shared, and whatever doesn't
// change in the loop lands in the prologue.
#pragma once

#include <functional>
#include <initializer_list>
#include <limits>
#include <span>
#include <vector>

#include "codegen/ir/program.hpp"

namespace hashjit::codegen {

class Builder;

// An Expr pairs a value with its builder, so that round functions read as formulas.
struct Expr {
  Builder* builder = nullptr;
  Value value = no_value;

  [[nodiscard]] const Node& node() const;  // Building another node invalidates the reference.
  [[nodiscard]] Type type() const { return node().type; }
  [[nodiscard]] bool is_constant() const { return node().op == Op::constant; }
  explicit operator bool() const { return value != no_value; }
  bool operator==(const Expr&) const = default;
};

// A node built at this time takes that of its first user.
inline constexpr float when_needed = std::numeric_limits<float>::infinity();

class Builder {
 public:
  Builder(unsigned word_bits, const Regions& regions, size_t expected_nodes = 256);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] size_t word_size() const { return program_.word_size(); }
  [[nodiscard]] size_t packed_words() const { return packed_size / word_size(); }

  // Sets the time of the nodes that are built next.
  void at(float time) { time_ = time; }
  // Gives even steps of time to the nodes from `first` on that `result` needs.
  void spread(size_t first, Expr result, float start, float length);

  Expr make(Op op, Type type, std::initializer_list<Expr> args, const Words& imm = {});
  Expr make(Node node);
  Expr constant(Type type, Words words);
  Expr splat(Type type, uint64_t word) { return constant(type, {word, word, word, word}); }
  Expr load(Field field, size_t offset, size_t size);
  void store(Expr value, size_t offset, size_t size);
  Expr carry(Expr initial);
  void set_next(Expr carried, Expr next);

  Program finish();  // The builder is spent afterwards.

 private:
  // The slot of `known_` that holds an equal node, or else the free one where it belongs.
  Value& slot_of(const Node& node);
  [[nodiscard]] bool is_splat(Value value, uint64_t word) const;
  [[nodiscard]] Phase phase_of(const Node& node) const;
  // Simplifying rewrites the node into its normal form, and gives the value that it equals, if there is one.
  Value simplify(Node& node) const;
  Value simplify_logic(Node& node) const;
  Value simplify_shuffle(Node& node) const;

  Program program_;
  std::vector<Value> known_;  // a hash table of the nodes, at most half full
  float time_ = when_needed;
};

// Builds a program anew. `replace` gets each value and the new values of those before it, and gives the new
// value, or none to keep the node as it is.
using Replace = std::function<Expr(Builder& builder, Value value, std::span<const Expr> rebuilt)>;
Program rebuild(const Program& program, const Replace& replace);

Expr operator+(Expr x, Expr y);
Expr operator-(Expr x, Expr y);
Expr operator+(Expr x, uint64_t constant);
Expr operator^(Expr x, Expr y);
Expr operator&(Expr x, Expr y);
Expr operator<<(Expr x, size_t amount);
Expr operator>>(Expr x, size_t amount);
Expr rotr(Expr x, size_t amount);
Expr rotl(Expr x, size_t amount);
Expr logic(unsigned table, Expr x, Expr y = {}, Expr z = {});

Expr extract(Expr packed, size_t word);
Expr shuffle_bytes(Expr first, Expr second, const ByteChoices& choices);

// Shuffles whole words, which are numbered through `first` and on through `second`.
inline constexpr int zero_word = -1;
Expr shuffle_words(Expr first, Expr second, const std::array<int, 4>& words);

// Gives a register of the words that start `skip` words into `first`.
Expr words_from(Expr first, Expr second, int skip);

}  // namespace hashjit::codegen
