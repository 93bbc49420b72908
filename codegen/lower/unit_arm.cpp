// Arm's SHA-1, SHA-256 and SHA-512 instructions. Registers hold the variables in order, the first lowest.
#include "codegen/lower/unit.hpp"

namespace hashjit::codegen {
namespace {

// Where a step runs past the last round, the variables wanted lie across the new register and the old.
void arm_sha256_step(std::vector<Expr>& v, Expr wk, Step step) {
  const int excess = step.first + 4 > step.rounds ? static_cast<int>(step.first + 4 - step.rounds) : 0;
  const Expr abcd = sha(Op::arm_sha256_abcd, v[0], v[1], wk);
  const Expr efgh = sha(Op::arm_sha256_efgh, v[1], v[0], wk);
  v = {words_from(abcd, v[0], excess), words_from(efgh, v[1], excess)};
}

void arm_sha512_step(std::vector<Expr>& v, Expr wk, Step step) {
  const Expr ab = v[0], cd = v[1], ef = v[2], gh = v[3];
  const Expr sums = words_from(wk, wk, 1) + gh;
  const Expr fg = words_from(ef, gh, 1);
  const Expr t1 = sha(Op::arm_sha512_t1, sums, fg, words_from(cd, ef, 1));
  const Expr next_ef = cd + t1;
  const Expr next_ab = sha(Op::arm_sha512_ab, t1, cd, ab);
  const int excess = step.first + 1 == step.rounds ? 1 : 0;
  v = {words_from(next_ab, ab, excess), words_from(ab, cd, excess), words_from(next_ef, ef, excess),
       words_from(ef, gh, excess)};
}

void arm_sha1_step(std::vector<Expr>& v, Expr wk, Step step) {
  const Expr next_e = sha(Op::arm_sha1_next_e, v[0]);
  v = {sha(Op::arm_sha1_rounds, v[0], v[1], wk, step.stage), next_e};
}

}  // namespace

constexpr HardwareUnit arm_sha256_unit = {
    .arch = Arch::aarch64,
    .feature = Feature::arm_sha,
    .kind = ShaKind::sha256,
    .rounds_work = Work::sha256_rounds,
    .state = [] { return Arrangement::in_order(true, 8, 4).registers; },
    .start_words = [](const PackedSchedule& w) { return sha(Op::sha256_expand1, w.end()[-4], w.end()[-3]); },
    .finish_words = [](const PackedSchedule& w,
                       Expr started) { return sha(Op::arm_sha256_expand2, started, w.end()[-2], w.back()); },
    .step = arm_sha256_step,
};

constexpr HardwareUnit arm_sha512_unit = {
    .arch = Arch::aarch64,
    .feature = Feature::arm_sha512,
    .kind = ShaKind::sha512,
    .rounds_work = Work::sha512_rounds,
    .state = [] { return Arrangement::in_order(true, 8, 2).registers; },
    .start_words =
        [](const PackedSchedule& w) { return sha(Op::arm_sha512_expand1, w.end()[-8], w.end()[-7]); },
    .finish_words =
        [](const PackedSchedule& w, Expr started) {
          return sha(Op::arm_sha512_expand2, started, w.back(), words_from(w.end()[-4], w.end()[-3], 1));
        },
    .step = arm_sha512_step,
};

constexpr HardwareUnit arm_sha1_unit = {
    .arch = Arch::aarch64,
    .feature = Feature::arm_sha,
    .kind = ShaKind::sha1,
    .rounds_work = Work::sha1_rounds,
    .state = [] { return Arrangement::Registers{{0, 1, 2, 3}, {4, unused_word, unused_word, unused_word}}; },
    .start_words =
        [](const PackedSchedule& w) {
          return sha(Op::arm_sha1_expand1, w.end()[-4], w.end()[-3], w.end()[-2]);
        },
    .finish_words = [](const PackedSchedule& w,
                       Expr started) { return sha(Op::arm_sha1_expand2, started, w.back()); },
    .step = arm_sha1_step,
    .whole_steps_only = true,
};

}  // namespace hashjit::codegen
