// Sweeps a spec over round counts: compiles each, counts its flips, judges them, and draws the picture.
#include <hashjit/lab.h>

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "engine/lab/flips.hpp"
#include "engine/lab/picture.hpp"
#include "engine/lab/statistics.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit;
using namespace hashjit::engine;

namespace {

// A program is free to let anything depend on its rounds, but a sweep's table has one size.
spec::Spec with_rounds(const char* text, const spec::Spec& base, unsigned rounds) {
  spec::Spec spec = spec::parse(text, rounds);
  if (spec.block_size() != base.block_size() || spec.digest_bits != base.digest_bits)
    refuse("a sweep", "needs a block and a digest whose sizes don't change with the rounds");
  return spec;
}

// Fills the defaults in, and refuses a sweep that would fail part of the way.
hashjit_sweep settled(const hashjit_sweep* given, const char* text, const spec::Spec& spec) {
  constexpr uint64_t default_samples = 4096, most_samples = uint64_t{1} << 31;
  hashjit_sweep sweep = read_struct(given, "sweep->size");
  const std::optional<unsigned> own_rounds = spec::rounds_key(spec);
  if (!own_rounds) refuse("a sweep", R"(needs a program that takes its rounds from param("rounds", ...))");
  if (sweep.first_rounds == 0) sweep.first_rounds = 1;
  if (sweep.last_rounds == 0) sweep.last_rounds = *own_rounds;
  if (sweep.samples == 0) sweep.samples = default_samples;
  if (sweep.samples > most_samples) refuse("samples:", "more than 2^31 can't be counted");
  if (sweep.first_rounds > sweep.last_rounds) {
    throw std::invalid_argument(
        fmt::format("rounds: the range {}..{} is empty", sweep.first_rounds, sweep.last_rounds));
  }
  for (const unsigned rounds : {sweep.last_rounds, sweep.first_rounds}) with_rounds(text, spec, rounds);
  return sweep;
}

// Copies one of the sweep's arrays, if it has that.
bool copy_given(const uint8_t* bytes, size_t size, const char* name, const char* unit,
                std::span<uint8_t> to) {
  if (bytes == nullptr && size == 0) return false;
  require_bytes(bytes, size, name);
  if (size != to.size()) {
    throw std::invalid_argument(
        fmt::format("{}: it has {} bytes, and must be {} of {}", name, size, unit, to.size()));
  }
  std::copy_n(bytes, size, to.data());
  return true;
}

Differences differences_for(const hashjit_sweep& sweep, const spec::Spec& spec) {
  const size_t block_size = spec.block_size();
  std::vector<uint8_t> input(block_size + spec.state_size());
  const bool in_block = copy_given(sweep.difference, sweep.difference_size, "difference", "one block",
                                   {input.data(), block_size});
  const bool in_state = copy_given(sweep.state_difference, sweep.state_difference_size, "state_difference",
                                   "one state", std::span(input).subspan(block_size));
  if (in_block || in_state) {
    if (sweep.first_input_bit != 0 || sweep.input_bits != 0)
      refuse("a sweep", "takes a range of input bits or a difference, but not both");
    if (std::ranges::max(input) == 0) refuse("difference:", "it is zero, so it would change nothing");
    return {difference_of(input)};
  }
  if (sweep.expected != nullptr) refuse("expected:", "it needs a difference in the block or in the state");
  const size_t first = sweep.first_input_bit, block_bits = 8 * block_size;
  const size_t end = sweep.input_bits == 0 ? std::max(block_bits, first + 1) : first + sweep.input_bits;
  if (end > block_bits) {
    throw std::invalid_argument(
        fmt::format("input bits: there is no bit {} in a block of bits 0 to {}", end - 1, block_bits - 1));
  }
  return single_bits(first, end);
}

Trial trial_for(const hashjit_sweep& sweep, const spec::Spec& spec) {
  const size_t block_size = spec.block_size(), state_size = spec.state_size();
  Trial trial{
      differences_for(sweep, spec), std::vector<uint8_t>(block_size + state_size), block_size, {}, {}};
  const std::span state = std::span(trial.input).subspan(block_size);
  if (!copy_given(sweep.state, sweep.state_size, "state", "one state", state))
    spec::initial_state(spec, state.data());
  if (sweep.random_states != 0 && sweep.state != nullptr && !spec.mode().closes())
    refuse("state:", "random states leave nothing of it, since this hash has no mode words");
  if (sweep.random_states != 0) trial.random_size += state_size - spec.mode().mode_bytes();
  if (sweep.expected == nullptr && sweep.expected_size == 0 && sweep.mask == nullptr) return trial;

  const size_t size = sweep.expected_size == spec.digest_size() ? spec.digest_size() : state_size;
  trial.expected = trial.mask = std::vector<uint8_t>((size + 7) / 8 * 8);
  copy_given(required(sweep.expected, "expected"), sweep.expected_size, "expected",
             "one digest, or one state", {trial.expected.data(), size});
  if (!copy_given(sweep.mask, sweep.mask_size, "mask", "the expected difference's size",
                  {trial.mask.data(), size}))
    std::fill_n(trial.mask.data(), size, 0xFF);
  if (size == spec.digest_size()) trial.mask[size - 1] &= spec.last_digest_mask();
  return trial;
}

}  // namespace

int hashjit_avalanche(const char* spec, const char* options, const hashjit_sweep* sweep,
                      hashjit_on_diffusion on_diffusion, hashjit_write svg, void* context) {
  return guarded([&] {
    required(on_diffusion, "on_diffusion");
    const spec::Spec base = spec::parse(required(spec, "spec"));
    const Settings settings = settle(base, options != nullptr ? options : "");
    const hashjit_sweep run = settled(sweep, spec, base);

    AvalanchePicture picture(run);
    for (unsigned rounds = run.first_rounds; rounds <= run.last_rounds; ++rounds) {
      const Hasher hasher(with_rounds(spec, base, rounds), settings);
      const Trial trial = trial_for(run, hasher.spec());
      const uint64_t each_sample = trial.differences.size() + 1;
      const uint64_t total = (run.last_rounds - run.first_rounds + 1) * run.samples * each_sample;
      const auto progress = [&](uint64_t samples) {
        const uint64_t done = (((rounds - run.first_rounds) * run.samples) + samples) * each_sample;
        if (run.progress != nullptr) report_to(run.progress, run.context)(done, total);
      };
      const Flips flips = count_flips(hasher, trial, run.samples, run.seed, progress);
      hashjit_diffusion result = judge(flips.cells, base.digest_bits, run.samples);
      result.rounds = rounds;
      result.worst_input_bit += run.first_input_bit;
      result.speed = flips.speed;
      result.matches = flips.matches;
      if (on_diffusion(context, &result, flips.cells.data()) != 0) {
        throw Cancelled("the diffusion callback cancelled the call");
      }
      if (svg != nullptr) picture.add(result, flips.cells);
    }
    if (svg != nullptr)
      deliver(picture.svg(base.name.empty() ? spec::canonical_text(base) : base.name), svg, context);
  });
}
