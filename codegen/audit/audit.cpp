// Decodes all that the entry can reach, and runs the taint over every path until nothing changes.
#include "codegen/audit/audit.hpp"

#include <cstdio>
#include <set>
#include <stdexcept>

#include "codegen/audit/taint.hpp"

namespace hashjit::audit {
namespace {

using Flow = Instruction::Flow;

bool has_target(const Instruction& in) { return in.flow == Flow::branch || in.flow == Flow::jump; }
bool goes_on(const Instruction& in) { return in.flow == Flow::next || in.flow == Flow::branch; }

class Auditor {
 public:
  Auditor(const Decoder& decoder, std::span<const uint8_t> code, bool keyed)
      : decoder_(decoder), code_(code), keyed_(keyed), numbers_(code.size()), is_target_(code.size()) {
    for (std::vector<size_t> pending = {0}; !pending.empty();) {
      const size_t offset = pending.back();
      pending.pop_back();
      if (numbers_[offset] == 0) decode(offset, pending);
    }
  }

  // A frame that is realigned can lie in four ways against what was pushed before. Each is tried.
  Report run(size_t lanes) {
    for (uint64_t shift = 0; shift < frame_alignment && (shift == 0 || realigned_); shift += call_alignment)
      settle(Taint(decoder_, lanes, shift));
    Report report{instructions_.size(), {}};
    for (const auto& [offset, cause] : faults_)
      report.findings.push_back({offset, decoder_.text(code_.subspan(offset), offset), std::string(cause)});
    return report;
  }

 private:
  void decode(size_t offset, std::vector<size_t>& pending) {
    Instruction& in = instructions_.emplace_back(decoder_.decode(code_.subspan(offset)));
    numbers_[offset] = instructions_.size();
    if (keyed_ && in.is_unpromised) in.refusal = "the CPU's maker doesn't list it as taking a fixed time";
    if (!in.refusal.empty()) return;
    const size_t next = offset + in.size, target = offset + in.target;
    if ((goes_on(in) && next >= code_.size()) || (has_target(in) && target >= code_.size())) {
      in.refusal = "control leaves the code";
      return;
    }
    if (has_target(in)) {
      is_target_[target] = true;
      pending.push_back(target);
    }
    if (goes_on(in)) pending.push_back(next);
  }

  void settle(const Taint& entry) {
    at_targets_.clear();
    arrive(0, entry);
    while (!unsettled_.empty()) follow(unsettled_.extract(unsettled_.begin()).value());
  }

  void arrive(size_t offset, const Taint& taint) {
    const auto [known, is_new] = at_targets_.try_emplace(offset, taint);
    if (is_new || known->second.join(taint)) unsettled_.insert(offset);
  }

  // As far as the next target. A refused instruction ends its path, since what it does is unknown.
  void follow(size_t offset) {
    Taint taint = at_targets_.at(offset);
    do {
      const Instruction& in = instructions_[numbers_[offset] - 1];
      const std::string_view fault = in.refusal.empty() ? taint.run(in) : in.refusal;
      if (!fault.empty()) faults_.try_emplace(offset, fault);
      if (!in.refusal.empty()) return;
      realigned_ |= taint.realigned();
      if (has_target(in)) arrive(offset + in.target, taint);
      if (!goes_on(in)) return;
      offset += in.size;
    } while (!is_target_[offset]);
    arrive(offset, taint);
  }

  const Decoder& decoder_;
  std::span<const uint8_t> code_;
  bool keyed_;
  std::vector<Instruction> instructions_;
  std::vector<uint32_t> numbers_;  // for each offset, its instruction counted from 1
  std::vector<bool> is_target_;
  std::map<size_t, Taint> at_targets_;
  std::set<size_t> unsettled_;
  std::map<size_t, std::string_view> faults_;
  bool realigned_ = false;
};

}  // namespace

Report check(Arch arch, std::span<const uint8_t> bytes, size_t code_size, size_t lanes, bool keyed) {
  if (code_size == 0 || code_size > bytes.size())
    throw std::invalid_argument("the code must be 1 to " + std::to_string(bytes.size()) + " bytes long");
  const Decoder& decoder = arch == Arch::x86_64 ? x86_decoder : a64_decoder;
  return Auditor(decoder, bytes.first(code_size), keyed).run(lanes);
}

std::string to_string(const Finding& finding) {
  std::array<char, 24> offset{};
  std::snprintf(offset.data(), offset.size(), "0x%zx: ", finding.offset);
  return offset.data() + finding.instruction + ": " + finding.cause;
}

}  // namespace hashjit::audit
