// Streams that are updated or squeezed together, side by side in a kernel's lanes.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "engine/run/lanes.hpp"
#include "engine/run/root_queue.hpp"
#include "engine/run/tree.hpp"
#include "engine/uses/status.hpp"
#include "engine/uses/stream.hpp"

namespace hashjit::engine {
namespace {

[[noreturn, gnu::noinline]] void refuse_stream(size_t index, const char* fault) {
  refuse(("streams[" + std::to_string(index) + "]").c_str(), fault);
}

// Outputs usually lie in order, and then need no sorting.
void require_separate(std::span<uint8_t* const> outs, size_t size) {
  const auto is_too_early = [size](const uint8_t* out, const uint8_t* next) {
    return reinterpret_cast<uintptr_t>(next) < reinterpret_cast<uintptr_t>(out) + size;
  };
  if (std::ranges::adjacent_find(outs, is_too_early) == outs.end()) return;
  std::vector<const uint8_t*> sorted(outs.begin(), outs.end());
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted, is_too_early) != sorted.end())
    refuse("an output", "overlaps another");
}

}  // namespace

class Stream::Jobs {
 public:
  Jobs(hashjit_stream* const* streams, const void* const* data, const size_t* sizes)
      : hasher_(streams[0]->hasher()), streams_(streams), data_(data), sizes_(sizes) {}

  static size_t slots() { return max_slots; }

  uint64_t start(size_t index, Lane& lane, size_t slot) {
    jobs_[slot] = {&streams_[index]->message_, {as_bytes(data_[index]), sizes_[index]}};
    return resume(lane, slot);
  }

  void advance(Lane& lane, size_t /*slot*/, uint64_t blocks) const {
    advance_blocks(lane, blocks * hasher_.spec().block_size());
  }

  uint64_t resume(Lane& lane, size_t slot) {
    Job& job = jobs_[slot];
    return job.message->next_blocks(hasher_, job.piece, lane);
  }

 private:
  struct Job {
    PartialHash* message;
    Piece piece;
  };

  const Hasher& hasher_;
  hashjit_stream* const* streams_;
  const void* const* data_;
  const size_t* sizes_;
  std::array<Job, max_slots> jobs_;
};

[[gnu::always_inline]] inline void Stream::require_together(hashjit_stream* const* streams, size_t count,
                                                            const auto& check_each) {
  const Hasher& hasher = streams[0]->hasher();
  for (size_t i = 0; i < count; ++i) {
    Stream* const stream = streams[i];
    if (stream == nullptr) refuse_stream(i, "is null");
    if (&stream->hasher() != &hasher && !spec::same_function(stream->hasher().spec(), hasher.spec()))
      refuse_stream(i, "is of another hash function than the first");
    stream->place_ = i;
    check_each(stream, i);
  }
  for (size_t i = 0; i < count; ++i) {
    if (streams[i]->place_ != i) refuse_stream(streams[i]->place_, "is listed twice");
  }
}

void Stream::update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                         size_t count) {
  require_array(streams, count, sizeof(hashjit_stream*), "streams");
  require_array(data, count, sizeof *data, "data");
  require_array(sizes, count, sizeof *sizes, "the array of sizes");
  if (count == 0) return;
  const Hasher& hasher = required(streams[0], "streams[0]")->hasher();
  const auto piece = [=](size_t i) { return Piece{as_bytes(data[i]), sizes[i]}; };
  bool keyed = false, share_iv = true, fit_lanes = true, fill_blocks = false;
  uint64_t bytes = 0;  // of the streams that fill a block
  require_together(streams, count, [&](const Stream* stream, size_t i) __attribute__((always_inline)) {
    if (!fits_memory(data[i], sizes[i])) require_messages(data, sizes, count, "data");
    stream->require_room(sizes[i]);
    keyed |= stream->keyed();
    share_iv &= stream->hasher().binding() == hasher.binding();
    if (stream->message_.can_keep(hasher, sizes[i])) return;
    fill_blocks = true;
    fit_lanes &= stream->message_.stays_in_one_chunk(hasher, sizes[i]);
    bytes += stream->message_.pending_size + sizes[i];
  });
  if (!fill_blocks) {
    for (size_t i = 0; i < count; ++i) streams[i]->message_.keep(piece(i));
    return;
  }
  if (count == 1) return streams[0]->update(piece(0).data, sizes[0]);

  const Ladder& ladder = hasher.ladder(keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks);
  Call call(hasher, {.ladder = &ladder,
                     .jobs = fit_lanes ? count : 1,
                     .blocks = blocks_in(hasher, static_cast<double>(bytes))});
  all_or_nothing(call, std::span(streams, count), [&] {
    if (!fit_lanes) {
      // All the updates are made ready before any stream changes.
      std::vector<TreeUpdate> updates;
      updates.reserve(count);
      for (size_t i = 0; i < count; ++i) updates.emplace_back(call, streams[i]->message_, piece(i));
      if (share_iv) return call.run([&] { TreeUpdate::apply(call, updates); });
      for (size_t i = 0; i < count; ++i) {
        Call own(streams[i]->hasher(), {.is_secret = true, .outer = &call});
        own.run([&] { TreeUpdate::apply(own, {&updates[i], 1}); });
      }
    } else if (call.lanes_pay()) {
      const auto length = [&](size_t i) { return hasher.mode().split(sizes[i]).blocks; };
      run_in_lanes<Jobs>(call, length, streams, data, sizes);
    } else {
      for (size_t i = 0; i < count; ++i) engine::update(call, streams[i]->message_, piece(i));
    }
  });
}

// The work of `squeeze_many`, which all its threads share.
struct Stream::Squeezes {
  Call& call;
  hashjit_stream* const* streams;
  uint8_t* const* outs;
  size_t size;
  std::vector<std::unique_ptr<WipedOutput>> copies;  // of the outputs, where the call may fail half way

  Output& output(size_t i) {
    if (copies.empty()) return *streams[i]->output_;
    if (!copies[i]) copies[i] = streams[i]->copy_of_output(call);
    return *copies[i];
  }

  [[nodiscard]] RootQueue new_queue() const {
    return {call, static_cast<size_t>(std::min(std::ceil(call.blocks()), double{max_lanes})), true};
  }

  void read_trees() {
    RootQueue queue = new_queue();
    while (const JobRange range = call.take()) {
      for (size_t i = range.begin; i < range.end; ++i) output(i).queue_blocks(queue, {outs[i], size});
      queue.flush();
      for (size_t i = range.begin; i < range.end; ++i) output(i).move_past({outs[i], size});
      call.count(range.size());
    }
  }

  // Each block of output must leave the state before the next, so every call of a kernel runs just one.
  void read_sponges() {
    const Kernel& widest = call.widest();
    const size_t rate = call.hasher().mode().block_size();
    LaneTable<> lanes;
    std::array<Reader, max_lanes> readers;
    const auto wants_more = [&](size_t at) __attribute__((always_inline)) {
      return readers[at].output->take_from_sponge(rate, readers[at].out, readers[at].left, lanes[at]);
    };
    JobCursor cursor(call);
    Tally tally(call);
    for (size_t held = 0;;) {
      for (size_t i = 0; held < widest.lanes() && cursor.take(i);) {
        Stream& stream = *streams[i];
        if (!stream.output_)
          copies[i] = std::make_unique<WipedOutput>(*stream.hasher_, stream.message_, lanes[held]);
        readers[held] = {&output(i), outs[i], size};
        if (!stream.output_ || wants_more(held)) ++held;
      }
      if (held == 0) return tally.flush();
      run_all(call.ladder(), widest, lanes.begin(), held, 1);
      tally.add(held);
      for (size_t at = held; at-- > 0;) {
        if (wants_more(at)) continue;
        readers[at] = readers[--held];
        lanes[at] = lanes[held];
      }
    }
  }

  struct Reader {
    Output* output;
    uint8_t* out;
    size_t left;
  };
};

void Stream::squeeze_many(hashjit_stream* const* streams, uint8_t* const* outs, size_t size, size_t count) {
  require_array(streams, count, sizeof(hashjit_stream*), "streams");
  require_array(outs, count, sizeof *outs, "outs");
  if (count == 0) return;
  const Hasher& hasher = required(streams[0], "streams[0]")->hasher();
  bool keyed = false, have_begun = true;
  require_together(streams, count, [&](const Stream* stream, size_t i) {
    if (!fits_memory(outs[i], size))
      require_bytes(outs[i], size, ("outs[" + std::to_string(i) + "]").c_str());
    const Results result{outs[i], 1, size, "an output"};
    result.require_apart(streams, count * sizeof(hashjit_stream*), "array of streams");
    result.require_apart(outs, count * sizeof *outs, "array of outputs");
    stream->require_output();
    keyed |= stream->keyed();
    have_begun &= stream->output_ != nullptr;
  });
  if (count == 1) return streams[0]->squeeze({outs[0], size});
  require_separate({outs, count}, size);

  // A tree's blocks of output each take a lane, so its streams aren't the jobs of a ladder.
  const Hasher::Use use = keyed ? Hasher::Use::keyed_blocks : Hasher::Use::blocks;
  const double blocks = blocks_in(hasher, static_cast<double>(size));
  Call call(hasher, {.ladder = hasher.is_tree() ? nullptr : &hasher.ladder(use),
                     .jobs = count,
                     .blocks = static_cast<double>(count) * (have_begun ? blocks : std::ceil(blocks)),
                     .is_secret = keyed});
  call.take_in_sets(hasher.is_tree() ? 1 : call.widest().lanes());
  Squeezes work{call, streams, outs, size, {}};
  if (!have_begun || call.may_be_cancelled()) work.copies.resize(count);
  if (hasher.is_tree() && call.threads() > 1) (void)work.new_queue();  // Only the first may fail.
  call.run([&] { hasher.is_tree() ? work.read_trees() : work.read_sponges(); },
           sizeof(RootQueue) + sizeof(LaneTable<>));
  for (size_t i = 0; i < work.copies.size(); ++i) streams[i]->output_ = std::move(work.copies[i]);
}

}  // namespace hashjit::engine

using namespace hashjit::engine;

int hashjit_stream_update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                               size_t count) {
  return guarded([&] { Stream::update_many(streams, data, sizes, count); });
}

int hashjit_stream_squeeze_many(hashjit_stream* const* streams, uint8_t* const* outs, size_t size,
                                size_t count) {
  return guarded([&] { Stream::squeeze_many(streams, outs, size, count); });
}
