// Writes one compression as IR, on the units that the plan names. Word ops are the hash's own graph,
// replayed. Where another unit computes the schedule or the rounds, its results stand in for those nodes of
// the graph, and only what remains is replayed.
//
// Every node gets a time, counted in rounds from the start of the iteration. Round t of a block has the time
// of the block's start plus t, and a message word comes `lead` rounds before its first use. A node that is
// built `when_needed` takes the time of its first user.
#include "codegen/lower/compressor.hpp"

#include <algorithm>

#include "codegen/abilities.hpp"
#include "codegen/analysis/compression.hpp"
#include "codegen/ir/hardware.hpp"
#include "codegen/lower/packed_schedule.hpp"

namespace hashjit::codegen {

Compressor::Compressor(Builder& builder, const spec::Spec& spec, const Plan& plan, const Target& target,
                       Sharing sharing)
    : builder_(builder),
      spec_(spec),
      plan_(plan),
      target_(target),
      sharing_(sharing),
      compression_(compression_of(spec)),
      timetable_(*compression_, spec.rounds, plan, target),
      unit_(plan.rounds_unit() == Unit::hardware ? find_unit(*compression_, target.arch) : nullptr),
      sha_(unit_ != nullptr && compression_->sha ? &*compression_->sha : nullptr),
      state_(unit_ != nullptr ? Arrangement{spec.big_endian(), unit_->state()} : words(spec.iv.size())) {}

Arrangement Compressor::words(size_t count) const {
  return Arrangement::in_order(spec_.big_endian(), count, 1);
}

Bytes Compressor::compress(const Bytes& state, std::span<const Byte> block, bool feeds_message) {
  Replay replay(builder_, compression_->graph, Type::word,
                [&](Value value) { at_round(timetable_.time_of(value)); });
  builder_.at(when_needed);
  Bytes next;
  if (plan_.is_relay()) {
    bind_block(replay, block);
    next = relayed_rounds(state, words_of_sha_rounds(replay), feeds_message);
  } else if (unit_ != nullptr) {
    next = hardware_rounds(replay, state, block);
  } else {
    bind_state(replay, state);
    if (plan_.schedule_unit() == Unit::word) bind_block(replay, block);
    if (plan_.schedule_unit() == Unit::packed) bind_packed(replay, packed_schedule(block));
    next = finish(replay);
  }
  start_ += sha_ != nullptr ? static_cast<float>(sha_->rounds.size()) : timetable_.length();
  builder_.at(when_needed);
  return next;
}

Bytes Compressor::finishing_step(Bytes state) {
  if (!spec_.finish) return state;
  const Plan in_words = {.width = plan_.width, .copies = plan_.copies};
  Compressor step(builder_, *spec_.finish, in_words, target_, sharing_);
  step.start_ = start_;
  state = step.compress(state, Bytes(spec_.block_size(), constant_byte(0)));
  start_ = step.start_;
  return state;
}

std::vector<Expr> Compressor::message(const Arrangement& arrangement, std::span<const Byte> block) {
  std::vector<Expr> w = arrangement.pack(builder_, block);
  const auto is_steady = [](Expr word) { return word.node().phase == Phase::prologue; };
  const bool unfolds = plan_.unfold && plan_.units == Units::words && !std::ranges::all_of(w, is_steady);
  for (Expr& word : w) {
    // A loop of rounds can start only once it has the whole block.
    if (plan_.loop != 0 && compression_->has_schedule && word.node().time == when_needed)
      builder_.spread(word.value, word, start_ - lead(), 0);
    if ((unfolds && is_steady(word)) || (sharing_ == Sharing::none && !word.is_constant()))
      word = builder_.make(Op::fresh, word.type(), {word}, {builder_.program().nodes.size()});
  }
  return w;
}

void Compressor::bind_state(Replay& replay, const Bytes& state) {
  replay.bind(0, words(spec_.iv.size()).pack(builder_, state));
}

void Compressor::bind_block(Replay& replay, std::span<const Byte> block) {
  replay.bind(static_cast<Value>(spec_.iv.size()), message(words(block.size() / spec_.word_size()), block));
}

Bytes Compressor::finish(Replay& replay) {
  return words(spec_.iv.size()).unpack(replay.compute(compression_->graph.outputs));
}

bool Compressor::holds_words_reversed() const {
  return plan_.schedule_unit() == Unit::hardware && unit_->reverses_words;
}

void Compressor::bind_packed(Replay& replay, const Packed& packed) {
  const Schedule& schedule = compression_->schedule;
  const std::vector<Node>& nodes = compression_->graph.nodes;
  const size_t n = builder_.packed_words();
  const auto word_of = [&](const PackedSchedule& registers, size_t at, bool reversed) {
    return extract(registers[at / n], reversed ? n - 1 - at % n : at % n);
  };
  builder_.at(when_needed);
  for (size_t t = 0; t < schedule.words.size(); ++t) {
    replay.bind(schedule.words[t], word_of(packed.w, packed.unused + t, holds_words_reversed()));
    if (schedule.addends[t] == no_value) continue;
    const uint64_t wanted = nodes[nodes[schedule.addends[t]].args[1]].imm[0];
    const Expr sum = word_of(packed.wk, packed.unused + t, unit_ != nullptr && unit_->reverses_words);
    replay.bind(schedule.addends[t], sum + (wanted - packed.constants[t]));
  }
}

// Gives a constant for each word of the schedule, or for each round of the SHA instructions if those are
// more.
std::vector<uint64_t> Compressor::constants_to_add() const {
  const std::vector<Node>& nodes = compression_->graph.nodes;
  std::vector<uint64_t> constants;
  if (sha_ == nullptr) {
    for (const Value addend : compression_->schedule.addends)
      constants.push_back(addend == no_value ? 0 : nodes[nodes[addend].args[1]].imm[0]);
    return constants;
  }
  for (const ShaRounds::Round& round : sha_->rounds)
    constants.push_back(round.constant - (unit_->adds_constants ? x86_sha1_constants[round.stage] : 0));
  constants.resize(std::max(constants.size(), compression_->schedule.words.size()));
  return constants;
}

// Adds the constants of the register `index`, and gives the words in the order that the rounds want.
Expr Compressor::with_constants(Expr w, const Packed& packed, size_t index) {
  const size_t n = builder_.packed_words();
  Words addends = {};
  for (size_t at = std::max(index * n, packed.unused); at < (index + 1) * n; ++at) {
    if (at - packed.unused < packed.constants.size()) addends[at % n] = packed.constants[at - packed.unused];
  }
  if (unit_ != nullptr && unit_->reverses_words) {
    std::ranges::reverse(addends);
    if (!holds_words_reversed()) w = shuffle_words(w, w, {3, 2, 1, 0});
  }
  return w + builder_.constant(Type::packed, addends);
}

Compressor::Packed Compressor::packed_schedule(std::span<const Byte> block) {
  const Schedule& schedule = compression_->schedule;
  const size_t n = builder_.packed_words(), block_words = block.size() / spec_.word_size();
  // The block ends with a register, so that the rule starts with one.
  Packed packed = {.constants = constants_to_add(), .unused = (n - block_words % n) % n};
  Arrangement arrangement = Arrangement::in_order(spec_.big_endian(), packed.unused + block_words, n);
  for (std::vector<int>& held : arrangement.registers) {
    for (int& word : held) word = std::max(word - static_cast<int>(packed.unused), unused_word);
    if (holds_words_reversed()) std::ranges::reverse(held);
  }
  packed.w = message(arrangement, block);

  const PackedRule rule(builder_, schedule, abilities_of(target_, true));
  for (size_t at = 0; at < packed.unused + schedule.words.size(); at += n) {
    const size_t t = std::max(at, packed.unused) - packed.unused;
    const float due =
        sha_ != nullptr ? static_cast<float>(t) : timetable_.time_of(schedule.words[t]) + lead();
    if (t >= block_words && plan_.schedule_unit() == Unit::hardware) {
      // As early as the oldest register is free to be overwritten.
      at_round(due - std::max(lead(), 12.0F));
      const Expr started = unit_->start_words(packed.w);
      at_round(due - lead());
      packed.w.push_back(unit_->finish_words(packed.w, started));
    } else if (t >= block_words) {
      const size_t first = builder_.program().nodes.size();
      packed.w.push_back(rule.next(packed.w, t));
      builder_.spread(first, packed.w.back(), start_ + due - lead() - static_cast<float>(n),
                      static_cast<float>(n));
    }
    // Word rounds read the sum from memory, so it is stored well ahead of them.
    at_round(unit_ == nullptr ? due - lead() : when_needed);
    packed.wk.push_back(with_constants(packed.w[at / n], packed, at / n));
  }
  builder_.at(when_needed);
  return packed;
}

std::vector<Expr> Compressor::words_of_sha_rounds(Replay& replay) {
  std::vector<Value> wanted;
  for (const ShaRounds::Round& round : sha_->rounds) wanted.push_back(round.word);
  std::vector<Expr> w = replay.compute(wanted);
  builder_.at(when_needed);
  return w;
}

Bytes Compressor::hardware_rounds(Replay& replay, const Bytes& state, std::span<const Byte> block) {
  const size_t n = builder_.packed_words(), all_rounds = sha_->rounds.size();
  Packed packed;
  if (sha_->takes_words_in_order) {
    packed = packed_schedule(block);
  } else {
    bind_block(replay, block);
    std::vector<Expr> w = words_of_sha_rounds(replay);
    w.resize((all_rounds + n - 1) / n * n, builder_.splat(Type::word, 0));
    packed.constants = constants_to_add();
    for (const Expr held : Arrangement::in_order(false, w.size(), n)
                               .pack(builder_, Arrangement::in_order(false, w.size(), 1).unpack(w)))
      packed.wk.push_back(with_constants(held, packed, packed.wk.size()));
  }

  const size_t rounds = unit_->whole_steps_only ? all_rounds / n * n : all_rounds;
  const std::vector<Expr> before = state_.pack(builder_, state);
  std::vector<Expr> v = before;
  for (size_t t = 0; t < rounds; t += n) {
    at_round(t);
    unit_->step(v, packed.wk[t / n], {t, rounds, sha_->rounds[t].stage});
  }
  at_round(rounds);
  if (rounds == all_rounds && sha_->feeds_forward) return state_.unpack(unit_->feed_forward(v, before));

  // Word ops do the rest.
  const std::vector<Expr> zeros(before.size(), builder_.splat(Type::packed, 0));
  const Bytes variables = state_.unpack(unit_->feed_forward(v, zeros));
  bind_variables(replay, words(spec_.iv.size()).pack(builder_, variables), rounds);
  builder_.at(when_needed);
  bind_state(replay, state);
  if (sha_->takes_words_in_order) bind_packed(replay, packed);
  return finish(replay);
}

// The variables after so many rounds are what the last few of those computed. SHA-1 has rotated its older
// ones.
void Compressor::bind_variables(Replay& replay, const std::vector<Expr>& variables, size_t rounds) {
  const bool is_sha1 = sha_->kind == ShaKind::sha1;
  for (size_t age = 0; age < std::min<size_t>(is_sha1 ? 5 : 4, rounds); ++age) {
    const ShaRounds::Round& round = sha_->rounds[rounds - 1 - age];
    replay.bind(round.a, is_sha1 && age >= 2 ? rotl(variables[age], 2) : variables[age]);
    if (!is_sha1) replay.bind(round.e, variables[4 + age]);
  }
}

Bytes Compressor::relayed_rounds(const Bytes& state, const std::vector<Expr>& w, bool feeds_message) {
  const size_t rounds = w.size();
  const std::vector<Expr> before = state_.pack(builder_, state);
  std::vector<Expr> v = before;
  for (size_t t = 0; t < rounds; t += 2) {
    at_round(static_cast<float>(t + 1) - lead());
    const bool is_whole = t + 1 < rounds;
    const Expr wk = builder_.make(Op::pair, Type::packed, {w[t], w[is_whole ? t + 1 : t]},
                                  {sha_->rounds[t].constant, is_whole ? sha_->rounds[t + 1].constant : 0});
    at_round(t);
    unit_->pair_step(v, wk, {t, rounds});
  }
  at_round(rounds);
  // On its way into a message the result becomes words anyway, and there one addition serves every lane. That
  // pays unless the old state would have to become words in the loop too.
  const auto is_invariant = [](Expr value) { return value.node().phase == Phase::prologue; };
  if (!feeds_message || !std::ranges::all_of(before, is_invariant))
    return state_.unpack(unit_->feed_forward(v, before));
  const Arrangement as_words = words(spec_.iv.size());
  const std::vector<Expr> variables = as_words.pack(builder_, state_.unpack(v));
  return as_words.unpack(add_each(variables, as_words.pack(builder_, state)));
}

}  // namespace hashjit::codegen
