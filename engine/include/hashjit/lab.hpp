// Experiments with round counts in C++: a header-only layer over lab.h, whose comments say what each call
// does.
//
//   const hashjit::Avalanche result = hashjit::avalanche("sha256", {.first_rounds = 1, .last_rounds = 90});
//   std::cout << result.last_biased().value();
#pragma once

#include <hashjit/lab.h>

#include <hashjit/hashjit.hpp>
#include <optional>

namespace hashjit {

struct Round {
  size_t block = 0;
  size_t round = 0;
  std::vector<uint64_t> schedule;
  std::vector<uint64_t> variables;
};

enum class Pair : uint8_t {
  different = HASHJIT_PAIR_DIFFERENT,
  identical = HASHJIT_PAIR_IDENTICAL,
  collision = HASHJIT_PAIR_COLLISION,
  semi_free_start = HASHJIT_PAIR_SEMI_FREE_START,
  free_start = HASHJIT_PAIR_FREE_START,
};

struct Comparison {
  Pair pair = Pair::different;
  std::vector<Round> differences;
};

struct Diffusion : hashjit_diffusion {
  std::vector<uint32_t> flips;  // where the sweep asked for them
};

// NOLINTBEGIN(readability-redundant-member-init): `{}` lets designated initialisers leave a field out.
struct Sweep {
  unsigned first_rounds = 1;
  unsigned last_rounds = 0;  // 0 is the spec's own count
  uint64_t samples = 0;      // 0 is 4096
  uint64_t seed = 0;
  bool svg = false;
  bool flips = false;  // keep every cell's count
  // Returns false to cancel.
  std::function<bool(uint64_t done, uint64_t total)> progress{};
  unsigned first_input_bit = 0;
  unsigned input_bits = 0;  // 0 is the rest of the block
  Bytes difference{};       // one block to xor in, in place of single bits
  // Gets each count as soon as it is finished.
  std::function<void(const Diffusion&)> on_diffusion{};
  Bytes state{};  // in place of the IV
  bool random_states = false;
  Bytes state_difference{};
  Bytes expected{}, mask{};  // an xor of the two outputs to count, and the bits of it that must match
};
// NOLINTEND(readability-redundant-member-init)

struct Avalanche {
  std::vector<Diffusion> counts;
  std::string svg;  // where the sweep asked for it

  // The highest round count at which these samples show a bias.
  [[nodiscard]] std::optional<unsigned> last_biased() const {
    std::optional<unsigned> last;
    for (const Diffusion& count : counts) {
      if (count.looks_random == 0) last = count.rounds;
    }
    return last;
  }

  // The lowest of the measured counts at which they show none. It may be no more than the start of the range.
  [[nodiscard]] std::optional<unsigned> first_random() const {
    for (const Diffusion& count : counts) {
      if (count.looks_random != 0) return count.rounds;
    }
    return std::nullopt;
  }
};

namespace detail {

struct LabCallbacks : Callbacks {
  std::vector<Round> rounds;
  std::vector<Diffusion> counts;
  bool keep_flips = false;
  std::function<void(const Diffusion&)> tell;

  Callbacks* context() { return this; }
  static int on_round(void* context, const hashjit_round* round) {
    return guard(context, [&](Callbacks& self) {
      static_cast<LabCallbacks&>(self).rounds.push_back(
          {round->block,
           round->round,
           {round->schedule, round->schedule + round->schedule_count},
           {round->variables, round->variables + round->variable_count}});
    });
  }
  static int on_diffusion(void* context, const hashjit_diffusion* diffusion, const uint32_t* flips) {
    return guard(context, [&](Callbacks& base) {
      auto& self = static_cast<LabCallbacks&>(base);
      const size_t cells = self.keep_flips ? size_t{diffusion->input_bits} * diffusion->output_bits : 0;
      self.counts.push_back({*diffusion, {flips, flips + cells}});
      if (self.tell) self.tell(self.counts.back());
    });
  }
};

inline size_t whole_blocks(const Hash& hash, View state, View blocks) {
  require(state.size() == hash.state_size() && !state.empty(), "the state must hold every state word");
  require(blocks.size() % hash.block_size() == 0, "the data must be whole blocks");
  return blocks.size() / hash.block_size();
}

}  // namespace detail

// The IV, as a state.
inline Bytes initial_state(const Hash& hash) { return hash.stream().midstate(); }

inline std::vector<Round> trace(const Hash& hash, View state, View blocks) {
  detail::LabCallbacks callbacks;
  callbacks.finish(hashjit_trace(hash.handle(), state.data(), state.size(), blocks.data(),
                                 detail::whole_blocks(hash, state, blocks), detail::LabCallbacks::on_round,
                                 callbacks.context()));
  return std::move(callbacks.rounds);
}

inline Comparison compare(const Hash& hash, View state, View blocks, View state2, View blocks2) {
  const size_t count = detail::whole_blocks(hash, state, blocks);
  detail::require(detail::whole_blocks(hash, state2, blocks2) == count,
                  "both messages need equally many blocks");
  detail::LabCallbacks callbacks;
  hashjit_pair pair = HASHJIT_PAIR_DIFFERENT;
  callbacks.finish(hashjit_compare(hash.handle(), state.data(), blocks.data(), state2.data(), blocks2.data(),
                                   state.size(), count, detail::LabCallbacks::on_round, callbacks.context(),
                                   &pair));
  return {static_cast<Pair>(pair), std::move(callbacks.rounds)};
}

inline Avalanche avalanche(std::string_view spec, const Sweep& sweep = {}, const Options& options = {}) {
  Avalanche result;
  detail::LabCallbacks callbacks;
  callbacks.keep_flips = sweep.flips;
  callbacks.progress = sweep.progress;
  callbacks.tell = sweep.on_diffusion;
  callbacks.write = [&](std::string_view piece) { result.svg += piece; };
  const auto or_null = [](const Bytes& bytes) { return bytes.empty() ? nullptr : bytes.data(); };
  const hashjit_sweep adopted = {sizeof(hashjit_sweep),
                                 sweep.first_rounds,
                                 sweep.last_rounds,
                                 sweep.samples,
                                 sweep.seed,
                                 sweep.progress ? detail::Callbacks::on_progress : nullptr,
                                 callbacks.context(),
                                 sweep.first_input_bit,
                                 sweep.input_bits,
                                 or_null(sweep.difference),
                                 sweep.difference.size(),
                                 or_null(sweep.state),
                                 sweep.state.size(),
                                 or_null(sweep.state_difference),
                                 sweep.state_difference.size(),
                                 or_null(sweep.expected),
                                 sweep.expected.size(),
                                 or_null(sweep.mask),
                                 sweep.mask.size(),
                                 sweep.random_states ? 1 : 0};
  callbacks.finish(hashjit_avalanche(detail::c_string(spec).c_str(), detail::to_text(options).c_str(),
                                     &adopted, detail::LabCallbacks::on_diffusion,
                                     sweep.svg ? detail::Callbacks::on_write : nullptr, callbacks.context()));
  result.counts = std::move(callbacks.counts);
  return result;
}

}  // namespace hashjit
