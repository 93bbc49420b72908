// Intel's SHA extensions, which compute two rounds of SHA-256 or four of SHA-1 in one instruction.
#include "codegen/lower/unit.hpp"

namespace hashjit::codegen {
namespace {

// v is ABEF and CDGH, with A highest. Two rounds later the old ABEF is the new CDGH.
void x86_sha256_pair_step(std::vector<Expr>& v, Expr wk, Step step) {
  const Expr abef = v[0], cdgh = v[1];
  const Expr next = sha(Op::x86_sha256_rounds, cdgh, abef, wk);
  v = {next, abef};
  // After one round too many, the variables of the round before lie in the inner words.
  if (step.first + 1 == step.rounds)
    v = {shuffle_words(abef, next, {1, 4, 3, 6}), shuffle_words(cdgh, abef, {1, 4, 3, 6})};
}

void x86_sha256_step(std::vector<Expr>& v, Expr wk, Step step) {
  x86_sha256_pair_step(v, wk, step);
  if (step.first + 2 < step.rounds)
    x86_sha256_pair_step(v, shuffle_words(wk, wk, {2, 3, 2, 3}), {step.first + 2, step.rounds});
}

// v is ABCD with A highest, then E. After the first step it also has the ABCD of four rounds ago, whose A
// turns into E.
void x86_sha1_step(std::vector<Expr>& v, Expr wk, Step step) {
  const Expr with_e = step.first == 0 ? wk + shuffle_words(v[1], v[1], {zero_word, zero_word, zero_word, 3})
                                      : sha(Op::x86_sha1_next_e, v[2], wk);
  v = {sha(Op::x86_sha1_rounds, v[0], with_e, {}, step.stage), {}, v[0]};
}

std::vector<Expr> sha1_feed_forward(const std::vector<Expr>& v, const std::vector<Expr>& state) {
  return {v[0] + state[0], v[1] ? v[1] + state[1] : sha(Op::x86_sha1_next_e, v[2], state[1])};
}

}  // namespace

constexpr HardwareUnit x86_sha256_unit = {
    .arch = Arch::x86_64,
    .feature = Feature::sha_ni,
    .kind = ShaKind::sha256,
    .rounds_work = Work::sha256_rounds,
    .state = [] { return Arrangement::Registers{{5, 4, 1, 0}, {7, 6, 3, 2}}; },
    .start_words = [](const PackedSchedule& w) { return sha(Op::sha256_expand1, w.end()[-4], w.end()[-3]); },
    .finish_words =
        [](const PackedSchedule& w, Expr started) {
          return sha(Op::x86_sha256_expand2, started + words_from(w.end()[-2], w.back(), 1), w.back());
        },
    .step = x86_sha256_step,
    .pair_step = x86_sha256_pair_step,
};

constexpr HardwareUnit x86_sha1_unit = {
    .arch = Arch::x86_64,
    .feature = Feature::sha_ni,
    .kind = ShaKind::sha1,
    .rounds_work = Work::sha1_rounds,
    .state = [] { return Arrangement::Registers{{3, 2, 1, 0}, {unused_word, unused_word, unused_word, 4}}; },
    .reverses_words = true,
    .adds_constants = true,
    .start_words =
        [](const PackedSchedule& w) { return sha(Op::x86_sha1_expand1, w.end()[-4], w.end()[-3]); },
    .finish_words = [](const PackedSchedule& w,
                       Expr started) { return sha(Op::x86_sha1_expand2, started ^ w.end()[-2], w.back()); },
    .step = x86_sha1_step,
    .feed_forward = sha1_feed_forward,
    .whole_steps_only = true,
};

}  // namespace hashjit::codegen
