// The one compression function that every shape calls, with its rounds and schedule on the plan's units.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "codegen/analysis/compression.hpp"
#include "codegen/lower/bytes.hpp"
#include "codegen/lower/replay.hpp"
#include "codegen/lower/timetable.hpp"
#include "codegen/lower/unit.hpp"
#include "codegen/plan.hpp"

namespace hashjit::codegen {

class Compressor {
 public:
  Compressor(Builder& builder, const spec::Spec& spec, const Plan& plan, const Target& target,
             Sharing sharing);

  // How a loop should carry a state, so that the next compression takes it as it is.
  [[nodiscard]] const Arrangement& state_arrangement() const { return state_; }

  // How a loop should carry a digest, so that the next message takes it as it is.
  [[nodiscard]] Arrangement digest_arrangement() const {
    return plan_.is_relay() || digest_words() != spec_.iv.size() ? words(digest_words()) : state_;
  }
  // A digest travels in a state's words, unless a sponge squeezes out more than those.
  [[nodiscard]] size_t digest_words() const {
    return std::max(spec_.iv.size(), (spec_.digest_size() + spec_.word_size() - 1) / spec_.word_size());
  }

  // Each call comes after the one before in time. `feeds_message` says that the result goes into a message.
  Bytes compress(const Bytes& state, std::span<const Byte> block, bool feeds_message = false);
  // The state after the program's finishing step, if it has one.
  Bytes finishing_step(Bytes state);

 private:
  // The schedule in registers, without and with the rounds' constants.
  struct Packed {
    PackedSchedule w, wk;
    std::vector<uint64_t> constants;  // what was added to each word
    size_t unused = 0;                // the words of the first register before the block's first
  };

  void at_round(float round) { builder_.at(start_ + round); }
  void at_round(size_t round) { at_round(static_cast<float>(round)); }
  [[nodiscard]] float lead() const { return timetable_.lead(); }
  [[nodiscard]] Arrangement words(size_t count) const;
  [[nodiscard]] bool holds_words_reversed() const;
  std::vector<Expr> message(const Arrangement& arrangement, std::span<const Byte> block);
  void bind_state(Replay& replay, const Bytes& state);
  void bind_block(Replay& replay, std::span<const Byte> block);
  void bind_packed(Replay& replay, const Packed& packed);
  Bytes finish(Replay& replay);

  [[nodiscard]] std::vector<uint64_t> constants_to_add() const;
  Packed packed_schedule(std::span<const Byte> block);
  Expr with_constants(Expr w, const Packed& packed, size_t index);
  std::vector<Expr> words_of_sha_rounds(Replay& replay);
  Bytes hardware_rounds(Replay& replay, const Bytes& state, std::span<const Byte> block);
  void bind_variables(Replay& replay, const std::vector<Expr>& variables, size_t rounds);
  Bytes relayed_rounds(const Bytes& state, const std::vector<Expr>& w, bool feeds_message);

  Builder& builder_;
  const spec::Spec& spec_;
  const Plan& plan_;
  const Target& target_;
  Sharing sharing_;
  std::shared_ptr<const Compression> compression_;
  Timetable timetable_;
  const HardwareUnit* unit_;  // null where the rounds are word ops
  const ShaRounds* sha_;      // likewise
  Arrangement state_;
  float start_ = 0;
};

}  // namespace hashjit::codegen
