// A message's whole blocks are hashed where they lie, in a lane that is refilled as soon as they end. Its
// tail then waits for other tails that pad to as many blocks. So ragged messages cost little more than one
// kernel call each, and short ones share a call. A few short messages repay none of this, and go one by one.
#include "engine/run/ragged_batch.hpp"

#include <fmt/format.h>

#include <utility>

#include "engine/errors.hpp"
#include "engine/run/lanes.hpp"
#include "engine/run/longest_first.hpp"
#include "engine/run/output.hpp"

namespace hashjit::engine {
namespace {

// Gathers the ends of messages that pad to so many blocks, until they fill a kernel.
template <size_t blocks>
class Tails {
 public:
  Tails(const Hasher& hasher, const Ladder& ladder, const Kernel& widest, Cut cut)
      : hasher_(hasher),
        cut_(cut),
        tail_writer_(hasher.tail_writer()),
        digest_is_state_(hasher.digest_is_state()),
        ladder_(ladder),
        widest_(widest),
        pitch_(blocks * hasher.mode().block_size()),
        room_(room_for(widest.lanes())) {
    for (size_t i = 0; i < room_; ++i) states_[i] = &storage_[i * hasher.state_pitch()];
  }

  // Takes over a lane's state for the next `add`, and gives the lane another. That saves a copy.
  const uint8_t* adopt(uint8_t*& state) {
    std::swap(state, states_[count_]);
    return states_[count_];
  }

  [[gnu::always_inline]] void add(const uint8_t* state, const uint8_t* rest, size_t size, size_t total,
                                  uint8_t* out) {
    const size_t at = count_++;
    uint8_t* const bytes = &bytes_[at * pitch_];
    // Only a mode that closes has tails that need no padding, and those are hashed where they lie.
    const bool is_whole = blocks == 1 && size == pitch_;
    lanes_[at] = {hasher_.closed(state, total, states_[at]), is_whole ? rest : bytes, nullptr,
                  digest_is_state_ ? out : states_[at]};
    outs_[at] = out;
    if (!is_whole) tail_writer_.write(rest, size, total, blocks, bytes);
    if (at + 1 == room_) flush();
  }

  void flush() {
    const size_t count = std::exchange(count_, 0);
    run_all(ladder_, widest_, lanes_.begin(), count, blocks);
    if (digest_is_state_) return;
    write_outputs(
        hasher_.spec(), cut_, {lanes_.begin(), count}, [&](size_t i) { return outs_[i]; },
        [&] { run_all(ladder_, widest_, lanes_.begin(), count, 1); });
  }

 private:
  // The core overlaps calls that follow each other, so a narrow kernel gets several at once.
  [[nodiscard]] size_t room_for(size_t lanes) const {
    constexpr size_t enough = 16;
    static_assert(enough * spec::max_state_size <= lane_states_size);
    const size_t wanted = std::max(enough / lanes, size_t{1}) * lanes, fit = bytes_.size() / pitch_;
    return wanted <= fit ? wanted : std::min(lanes, fit);
  }

  // To spare the stack, larger blocks than these get fewer places.
  static constexpr size_t small_block_size = 64;
  alignas(64) std::array<uint8_t, max_lanes * blocks * small_block_size> bytes_;
  alignas(64) std::array<uint8_t, lane_states_size> storage_;
  LaneTable<> lanes_;
  std::array<uint8_t*, max_lanes> states_, outs_;
  const Hasher& hasher_;
  Cut cut_;
  TailWriter tail_writer_;
  bool digest_is_state_;
  const Ladder& ladder_;
  const Kernel& widest_;
  size_t pitch_, room_, count_ = 0;
};

class MessageJobs {
 public:
  MessageJobs(const Hasher& hasher, const Ladder& ladder, const Kernel& widest, const Messages& messages,
              Cut cut, uint8_t* out, const State* key_state)
      : hasher_(hasher),
        start_((key_state != nullptr ? *key_state : hasher.iv()).data()),
        bytes_before_(key_state != nullptr ? hasher.mode().block_size() : 0),
        mode_(hasher.mode()),
        tail_writer_(hasher.tail_writer()),
        messages_(messages),
        out_(out),
        cut_(cut),
        one_block_room_(mode_.room(1)),
        short_tails_(hasher, ladder, widest, cut),
        long_tails_(hasher, ladder, widest, cut) {
    for (size_t i = 0; i < 2 * widest.lanes(); ++i) states_[i] = &storage_[i * hasher.state_pitch()];
  }

  static size_t slots() { return max_slots; }

  // Takes a message that needs no lane of its own: one that is all tail, or a tree that fills lanes by
  // itself.
  [[gnu::always_inline]] bool take_if_short(size_t index) {
    const size_t size = messages_.size_of(index);
    uint8_t* const out = out_ + index * cut_.size;
    if (spec::tree::is_needed(mode_, size, cut_.size)) [[unlikely]] {
      cut_output(hasher_, messages_.data_of(index), size, cut_, out, Spread::lanes);
    } else if (size < one_block_room_) {
      short_tails_.add(start_, messages_.data_of(index), size, bytes_before_ + size, out);
    } else if (tail_writer_.body_blocks(size) == 0) {
      long_tails_.add(start_, messages_.data_of(index), size, bytes_before_ + size, out);
    } else {
      return false;
    }
    return true;
  }

  [[gnu::always_inline]] uint64_t start(size_t index, Lane& lane, size_t slot) {
    if (take_if_short(index)) return 0;
    indices_[slot] = index;
    lane = {start_, messages_.data_of(index), nullptr, states_[slot]};
    return mode_.split(messages_.size_of(index)).blocks;
  }

  void advance(Lane& lane, size_t /*slot*/, uint64_t blocks) const {
    advance_blocks(lane, blocks * mode_.block_size());
  }

  uint64_t resume(Lane& lane, size_t slot) {
    const size_t index = indices_[slot], size = messages_.size_of(index);
    const size_t rest = mode_.split(size).rest;
    uint8_t* const out = out_ + index * cut_.size;
    if (rest < one_block_room_) {
      short_tails_.add(short_tails_.adopt(states_[slot]), lane.input, rest, bytes_before_ + size, out);
    } else {
      long_tails_.add(long_tails_.adopt(states_[slot]), lane.input, rest, bytes_before_ + size, out);
    }
    return 0;
  }

  void flush() {
    short_tails_.flush();
    long_tails_.flush();
  }

 private:
  const Hasher& hasher_;
  const uint8_t* start_;  // the state that every message starts from
  size_t bytes_before_;
  spec::Mode mode_;
  TailWriter tail_writer_;
  Messages messages_;
  uint8_t* out_;
  Cut cut_;
  size_t one_block_room_;
  std::array<size_t, max_slots> indices_;
  std::array<uint8_t*, max_slots> states_;
  alignas(64) std::array<uint8_t, 2 * lane_states_size> storage_;
  static_assert(spec::Mode::max_tail_blocks == 2);
  Tails<1> short_tails_;
  Tails<2> long_tails_;
};

// `bytes` is of all the messages together.
void digest_batch(const Hasher& hasher, const Messages& messages, size_t count, double bytes, uint8_t* out) {
  if (count == 0) return;
  if (count == 1) return digest_one_by_one(hasher, messages, count, out);
  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  // This takes all messages to be of the average size.
  const auto blocks =
      static_cast<double>(count * hasher.mode().padded_blocks(static_cast<uint64_t>(bytes) / count));
  JobQueue queue(hasher.settings().threads, count, blocks, &ladder);
  if (queue.threads() == 1 && !hasher.break_even().lanes_pay(ladder, count, blocks))
    return digest_one_by_one(hasher, messages, count, out);
  const Kernel& widest = ladder.for_jobs(queue.share());
  queue.run(
      [&] { digest_messages(hasher, widest, messages, JobCursor(queue), digest_cut(hasher.spec()), out); });
}

}  // namespace

void digest_messages(const Hasher& hasher, const Kernel& widest, const Messages& messages, JobCursor cursor,
                     Cut cut, uint8_t* out, const State* key_state) {
  const Ladder& ladder =
      hasher.ladder(key_state != nullptr ? Hasher::Use::keyed_blocks : Hasher::Use::blocks);
  MessageJobs jobs(hasher, ladder, widest, messages, cut, out, key_state);
  // Many batches have only short messages, which gain nothing from being sorted.
  for (size_t index = 0; cursor.take(index);) {
    if (jobs.take_if_short(index)) continue;
    cursor.put_back();
    const auto length = [messages, writer = hasher.tail_writer()](size_t message) {
      return writer.body_blocks(messages.size_of(message));
    };
    run_lanes(ladder, widest, LongestFirst(cursor, widest.lanes(), length), jobs);
    break;
  }
  jobs.flush();
}

size_t digest_messages_stack() {
  constexpr size_t sorting = 4096;  // LongestFirst and its counts
  return sizeof(MessageJobs) + sizeof(LaneRunner<JobCursor, MessageJobs>) + sizeof(LaneTable<>) + sorting;
}

[[gnu::flatten]] void digest_one_by_one(const Hasher& hasher, const Messages& messages, size_t count,
                                        uint8_t* out) {
  const Kernel& single = hasher.single();
  const ShortDigests& short_digests = hasher.short_digests();
  const size_t digest_size = hasher.spec().digest_size();
  for (size_t i = 0; i < count; ++i, out += digest_size) {
    const size_t size = messages.size_of(i);
    if (short_digests.takes(size)) {
      short_digests(messages.data_of(i), size, out);
    } else {
      digest_any(hasher, single, messages.data_of(i), size, out);
    }
  }
}

void digest_many(const Hasher& hasher, const void* const* data, const size_t* sizes, size_t count,
                 uint8_t* out) {
  const double bytes =
      require_messages(data, sizes, count, "data", {out, count, hasher.spec().digest_size()});
  digest_batch(hasher, {data, sizes}, count, bytes, out);
}

void digest_packed(const Hasher& hasher, const uint8_t* data, const uint64_t* offsets, size_t count,
                   uint8_t* out) {
  if (count == 0) return;
  const Results results{out, count, hasher.spec().digest_size()};
  require_array(offsets, count, sizeof *offsets, "offsets");
  results.require();
  const Messages messages{.first = data, .offsets = offsets};
  for (size_t i = 0; i < count; ++i) {
    if (offsets[i + 1] < offsets[i]) {
      throw std::invalid_argument(
          fmt::format("the offsets fall: number {} is {}, and the one before it is {}", i + 1, offsets[i + 1],
                      offsets[i]));
    }
  }
  require_bytes(data, offsets[count], "data");
  const size_t bytes = offsets[count] - offsets[0];
  results.require_apart(messages.data_of(0), bytes, "data");
  results.require_apart(offsets, (count + 1) * sizeof *offsets, "offsets");
  digest_batch(hasher, messages, count, static_cast<double>(bytes), out);
}

void xof_many(const Hasher& hasher, const void* const* data, const size_t* sizes, size_t count, uint8_t* out,
              size_t out_size) {
  require_long_output(hasher);
  const double bytes = require_messages(data, sizes, count, "data", {out, count, out_size});
  if (count == 0 || out_size == 0) return;
  const Ladder& ladder = hasher.ladder(Hasher::Use::blocks);
  const double all_bytes = bytes + static_cast<double>(count) * static_cast<double>(out_size);
  JobQueue queue(hasher.settings().threads, count,
                 static_cast<double>(count) + all_bytes / static_cast<double>(hasher.mode().block_size()),
                 &ladder);
  const Kernel& widest = ladder.for_jobs(queue.share());
  queue.run([&] { digest_messages(hasher, widest, {data, sizes}, JobCursor(queue), {out_size}, out); });
}

}  // namespace hashjit::engine
