// The C interface to layouts.
#include "engine/uses/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "engine/run/chains.hpp"
#include "engine/run/device_jobs.hpp"
#include "engine/uses/status.hpp"
#include "runtime/traces.hpp"

using namespace hashjit;
using namespace hashjit::engine;

namespace hashjit::engine {

// What a layout's kernels read behind a lane's `state`: the midstates and then the secret.
struct WipedBytes {
  std::array<uint8_t, codegen::max_shared_bytes> bytes;
  size_t size = 0;

  WipedBytes() = default;
  WipedBytes(const WipedBytes&) = delete;
  WipedBytes& operator=(const WipedBytes&) = delete;
  ~WipedBytes() { spec::wipe(bytes.data(), size); }

  void append(const uint8_t* more, size_t count) {
    runtime::without_traces([&] { std::copy_n(more, count, bytes.data() + size); });
    size += count;
  }
};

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
  const std::string_view layout = bounded(required(text, "text"));
  const std::string name = (layout.starts_with("layout:") ? "" : "layout:") + std::string(layout);
  return codegen::parse_shape(hasher.spec(), name);
}

// Calls `run` with the bytes that all of `count` jobs share.
template <class Run>
void with_shared_bytes(const hashjit_layout& layout, const uint8_t* midstates, size_t count, const Run& run) {
  if (!layout.ladder->key().wipe || count == 0) return run(midstates);
  if (layout.secret.empty())
    refuse("the layout", "has no bytes for its `secret` yet: with_secret gives a copy that has");
  const size_t midstates_size = layout.shape.midstates_size(layout.hasher->spec());
  if (midstates_size == 0) return run(layout.secret.data());
  require_bytes(midstates, midstates_size, "midstates");
  WipedBytes shared;
  shared.append(midstates, midstates_size);
  shared.append(layout.secret.data(), layout.secret.size());
  run(shared.bytes.data());
}

WipedVector<uint8_t> held_bytes(const Hasher& hasher, const codegen::Shape& shape, Piece secret) {
  if (secret.size != shape.secret_size()) return {};
  if (hasher.binding()) return shared_bytes(hasher, shape, secret.data);
  WipedVector<uint8_t> bytes(secret.size);
  runtime::without_traces([&] { std::copy_n(secret.data, secret.size, bytes.data()); });
  return bytes;
}

}  // namespace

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
    with_shared_bytes(*layout, midstates, count, [&](const uint8_t* shared) {
      digest_layout(*layout->hasher, *layout->ladder, {shared, as_bytes(inputs), counters}, count, out);
    });
  });
}

int hashjit_layout_chain(const hashjit_layout* layout, const uint8_t* midstates, const void* inputs,
                         const uint64_t* counters, uint8_t* values, const uint64_t* iterations,
                         size_t count) {
  return guarded([&] {
    if (required(layout, "layout")->shape.kind != codegen::Shape::Kind::chain) {
      refuse("the layout", "is no chain, since its first message has no `digest`");
    }
    with_shared_bytes(*layout, midstates, count, [&](const uint8_t* shared) {
      run_chains(*layout->hasher, *layout->ladder,
                 {values, iterations, count, {shared, as_bytes(inputs), counters}});
    });
  });
}
