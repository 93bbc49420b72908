// When each node of a compression function runs, in rounds from the function's start.
#pragma once

#include "codegen/analysis/compression.hpp"
#include "codegen/plan.hpp"
#include "codegen/target.hpp"

namespace hashjit::codegen {

class Timetable {
 public:
  Timetable(const Compression& compression, unsigned rounds, const Plan& plan, const Target& target);

  [[nodiscard]] float time_of(Value value) const;
  // The rounds by which message words run ahead. `time_of` includes them.
  [[nodiscard]] float lead() const { return keeps_program_order_ ? 0 : lead_; }
  [[nodiscard]] float length() const;

 private:
  [[nodiscard]] bool holds_too_many_words() const;

  const Compression& compression_;
  float rounds_, lead_;
  bool by_depth_;
  bool keeps_program_order_ = false;
};

}  // namespace hashjit::codegen
