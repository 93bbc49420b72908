// The C interface to layouts.
#include "engine/uses/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/run/chains.hpp"
#include "engine/run/device_jobs.hpp"
#include "engine/run/lanes.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit;
using namespace hashjit::engine;

namespace hashjit::engine {

void digest_layout(const Hasher& hasher, const Ladder& ladder, JobInputs jobs, size_t count, uint8_t* out) {
  const size_t input_size = ladder.regions().input.size, digest_size = hasher.spec().digest_size();
  jobs = require_inputs(ladder, jobs, {out, count, digest_size});
  if (count == 0) return;
  const size_t blocks = ladder.blocks();
  if (count == 1 && hasher.settings().device == nullptr) {
    // A keyed kernel wipes its own traces.
    const codegen::Lane lane{jobs.midstates, jobs.inputs, jobs.counters, out};
    ladder.expect(static_cast<double>(blocks));
    return ladder.for_jobs(1)(&lane, 1);
  }
  Call call(hasher, {.ladder = &ladder,
                     .jobs = count,
                     .blocks = static_cast<double>(count) * static_cast<double>(blocks),
                     .suits_a_device = true});
  if (call.is_on_device()) return layout_on_device(call, ladder.key().shape, jobs, count, out);
  call.take_in_sets(call.widest().lanes());
  call.run([&] {
    while (const JobRange range = call.take()) {
      run_batch(ladder, call.widest(), jobs.from(range.begin, input_size), range.size(),
                out + range.begin * digest_size);
      call.count(range.size() * blocks);
    }
  });
}

}  // namespace hashjit::engine

namespace {

codegen::Shape shape_of_layout(const Hasher& hasher, const char* text) {
  constexpr std::string_view prefix = "layout:";
  const std::string_view layout = bounded(required(text, "text"));
  return codegen::parse_layout(hasher.spec(), layout.substr(layout.starts_with(prefix) ? prefix.size() : 0));
}

// Hashes the jobs whose counters have so many digits.
void digest_with_digits(const hashjit_layout& layout, size_t digits, JobInputs jobs, size_t count,
                        uint8_t* out) {
  using codegen::Counter;
  const uint64_t least = digits == 1 ? 0 : Counter::highest_with(digits - 1) + 1,
                 most = Counter::highest_with(digits);
  const auto is_due = [=](uint64_t counter) { return counter - least <= most - least; };
  const size_t due = std::count_if(jobs.counters, jobs.counters + count, is_due);
  if (due == 0) return;
  const Ladder& ladder = layout.by_digits[digits - 1].get(
      [&] { return layout.hasher->ladder_for(layout.ladder->key().shape.with_digits(digits)); });
  const size_t input_size = ladder.regions().input.size, digest_size = ladder.regions().output.size;
  Call call(*layout.hasher,
            {.ladder = &ladder, .jobs = count, .blocks = static_cast<double>(due * ladder.blocks())});
  const Kernel& widest = ladder.for_jobs(std::min(due, call.share()));
  call.run([&] {
    std::array<Counter, max_lanes> counters;
    LaneTable<> lanes;
    Tally tally(call);
    JobCursor cursor(call);
    size_t filled = 0;
    for (size_t i = 0; cursor.take(i);) {
      if (!is_due(jobs.counters[i])) continue;
      counters[filled] = Counter::spelt(jobs.counters[i]);
      lanes[filled] = {jobs.midstates, jobs.inputs + i * input_size, &counters[filled].value,
                       out + i * digest_size};
      if (++filled != widest.lanes()) continue;
      widest(lanes.begin(), 1);
      tally.add(std::exchange(filled, 0) * ladder.blocks());
    }
    run_leftovers(ladder, widest, lanes.begin(), filled, 1);
    tally.flush();
  });
}

WipedVector<uint8_t> held_bytes(const Hasher& hasher, const codegen::Shape& shape, Piece secret) {
  if (secret.size != shape.secret_size()) return {};
  if (hasher.binding()) return shared_bytes(hasher, shape, secret.data);
  WipedVector<uint8_t> bytes(secret.size);
  runtime::without_traces([&] { std::copy_n(secret.data, secret.size, bytes.data()); });
  return bytes;
}

}  // namespace

const uint8_t* hashjit_layout::shared_bytes(const uint8_t* midstates, WipedBytes& room) const {
  if (!ladder->key().wipe) return midstates;
  if (secret.empty())
    refuse("the layout", "has no bytes for its `secret` yet: with_secret gives a copy that has");
  const size_t midstates_size = shape.midstates_size(hasher->spec());
  if (midstates_size == 0) return secret.data();
  require_bytes(midstates, midstates_size, "midstates");
  room.append(midstates, midstates_size);
  room.append(secret.data(), secret.size());
  return room.bytes.data();
}

int hashjit_layout_compile(const hashjit_hash* hash, const char* text, hashjit_layout** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    const Hasher& hasher = hasher_of(hash);
    const codegen::Shape shape = shape_of_layout(hasher, text);
    *out = new hashjit_layout{
        hash->hasher, shape, hasher.layout_ladder(hasher.binding() ? hasher.binding()->around(shape) : shape),
        held_bytes(hasher, shape, {})};
  });
}

int hashjit_layout_with_secret(const hashjit_layout* layout, const void* secret, size_t size,
                               hashjit_layout** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    require_bytes(secret, size, "secret");
    if (const size_t wanted = required(layout, "layout")->shape.secret_size(); size != wanted) {
      throw std::invalid_argument(
          fmt::format("the secret has {} bytes, and the layout's `secret` items have {}", size, wanted));
    }
    *out = new hashjit_layout{layout->hasher, layout->shape, layout->ladder,
                              held_bytes(*layout->hasher, layout->shape, {as_bytes(secret), size})};
  });
}

void hashjit_layout_free(hashjit_layout* layout) { delete layout; }

size_t hashjit_layout_input_size(const hashjit_layout* layout) {
  return layout ? layout->shape.input_size() : 0;
}

size_t hashjit_layout_midstate_size(const hashjit_layout* layout) {
  return layout ? layout->shape.midstates_size(layout->hasher->spec()) : 0;
}

int hashjit_layout_digest(const hashjit_layout* layout, const uint8_t* midstates, const void* inputs,
                          const uint64_t* counters, size_t count, uint8_t* out) {
  return guarded([&] {
    if (required(layout, "layout")->shape.kind != codegen::Shape::Kind::batch) {
      refuse("the layout", "is a chain, since its first message has `digest`");
    }
    if (count == 0) return;
    WipedBytes room;
    const JobInputs jobs = {layout->shared_bytes(midstates, room), as_bytes(inputs), counters};
    const Ladder& ladder = *layout->ladder;
    if (ladder.regions().counter.size != sizeof(codegen::Counter))
      return digest_layout(*layout->hasher, ladder, jobs, count, out);
    require_inputs(ladder, jobs, {out, count, layout->hasher->spec().digest_size()});
    const auto [lowest, highest] = std::ranges::minmax(std::span(counters, count));
    for (size_t n = codegen::Counter::digits_in(lowest); n <= codegen::Counter::digits_in(highest); ++n)
      digest_with_digits(*layout, n, jobs, count, out);
  });
}

int hashjit_layout_chain(const hashjit_layout* layout, const uint8_t* midstates, const void* inputs,
                         const uint64_t* counters, uint8_t* values, const uint64_t* iterations,
                         size_t count) {
  return guarded([&] {
    if (required(layout, "layout")->shape.kind != codegen::Shape::Kind::chain) {
      refuse("the layout", "is no chain, since its first message has no `digest`");
    }
    if (count == 0) return;
    WipedBytes room;
    const JobInputs jobs = {layout->shared_bytes(midstates, room), as_bytes(inputs), counters};
    run_chains(*layout->hasher, *layout->ladder, {values, iterations, count, jobs});
  });
}
