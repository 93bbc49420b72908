// What the printers share.
#pragma once

#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "codegen/ir/program.hpp"
#include "codegen/plan.hpp"
#include "codegen/shape.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

class Text {
 public:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(fmt::format(format, std::forward<Args>(args)...)).push_back('\n');
  }
  // The `//` comment that opens a file: what it is, and the spec's canonical text.
  void heading(const spec::Spec& spec, std::string_view what);
  // A `//` comment, folded where it is long.
  void fact(std::string_view label, std::string_view value);

  // A statement, folded before an operator where it is long.
  void statement(size_t indent, std::string_view code);

  std::string take() { return std::move(text_); }

 private:
  std::string text_;
};

// Gives a program for another compiler to finish. No `sigma` is left, and each `logic` is a Gate.
Program plain_program(const spec::Spec& spec, const Shape& shape, Sharing sharing = Sharing::schedules);
enum class Gate : uint8_t { both, either, differ, invert };
Gate gate_of(const Node& logic);

// Gives each value's time, or that of its first user if that is earlier.
std::vector<float> due_times(const Program& program);

// Lists a phase's values round by round. As built, the whole message schedule comes first, and a compiler
// that keeps that order spills all of it.
std::vector<Value> in_time_order(const Program& program, Phase phase);

// Whether the program loads from the field or stores to it.
bool touches(const Program& program, Field field);

inline constexpr std::array all_fields = {Field::state, Field::input, Field::counter, Field::output};

// No pass of the compiler may follow the next two rewrites, which suit a text but no instruction set.

// The IR's memory is little-endian, so a big-endian hash swaps each word that it loads or stores. The rewrite
// marks such a load or store as big-endian instead, and drops any swap that undoes another.
Program fold_swaps(Program program);

inline bool is_big_endian(const Node& load_or_store) { return load_or_store.imm[3] != 0; }

// Gives one iteration as a straight line from loads to stores, all in the phase `body`.
Program without_loop(Program program);

// Writes the C function that hashes a whole message. `head` declares it with the parameters `data`, `size`
// and `out`.
void write_c_digest(Text& text, const spec::Spec& spec, std::string_view head);

// Writes the statements of a search's OpenCL kernel, in which `job` numbers the work item. `call` runs the
// shape's function on private arrays that have the fields' names, for `count` counters.
void write_opencl_search(Text& text, const Regions& regions, std::string_view call);

}  // namespace hashjit::codegen
