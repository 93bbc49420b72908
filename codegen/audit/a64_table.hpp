// The AArch64 encodings that the auditor knows.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hashjit::audit::a64 {

enum class Form : uint8_t {
  mix,         // its results are some function of its sources
  with_flags,  // and of the flags
  refused,     // listed only to be named
  pc_relative,
  add_immediate,
  add_shifted,
  add_extended,
  logic_immediate,
  logic_shifted,
  move_wide,
  scaled,    // one register from or to [base + unsigned offset]
  unscaled,  // [base + signed offset], which may be written back
  indexed,   // [base + register]
  literal,
  prefetch,
  pair,
  structures,
  element,
  jump,
  branch_on_flags,
  branch_on_zero,
  branch_on_bit,
  leave,
};

struct Row {
  // From bit 31 down. `0` and `1` must match, `.` is free, and the `o` bits together choose one of `names`.
  // Five letters are a register: `r` a source, `w` a result and `b` both, where 31 is the zero register; `R`
  // and `W` the same where 31 is the stack pointer; `v` a vector.
  std::string_view pattern;
  std::string_view names;  // a `-` leaves that encoding to other rows
  Form form = Form::mix;
  bool sets_flags = false;
};

struct Match {
  const Row* row;
  std::string_view name;
};

std::span<const Row> rows();
std::optional<Match> find_row(uint32_t word);

}  // namespace hashjit::audit::a64
