// Short messages are the most sensitive to any overhead, so one loop with no branch sifts out those with the
// usual count of blocks. The others are sorted by length. A long one's blocks run in a lane that is refilled
// as soon as they end, and its last few then join the short messages in the kernel that pads.
#include "engine/run/ragged_batch.hpp"

#include <array>
#include <numeric>
#include <utility>

#include "engine/run/forest.hpp"
#include "engine/run/message.hpp"

namespace hashjit::engine {
namespace {

// The address may lie anywhere, so it is a number.
void fetch_early(const void* start, size_t offset = 0) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(start) + offset));
  asm volatile("");  // GCC drops a loop or a function that only prefetches.
}

class ShortMessages {
 public:
  ShortMessages(Call& call, const EndingKernels& kernels, const Messages& messages, std::span<Lane> waiting)
      : call_(call),
        mode_(call.hasher().mode()),
        part_(messages.part),
        prefix_(messages.prefix),
        start_((prefix_ != nullptr ? prefix_->state : call.hasher().iv()).data()),
        out_(messages.out),
        first_(messages.first),
        cut_(kernels.cut),
        short_size_(kernels.short_size),
        usual_blocks_(mode_.padded_blocks(kernels.average_size)),
        lanes_(kernels.widest->lanes()),
        closing_(prefix_ != nullptr ? prefix_->length : 0),
        usual_(call, kernels, {usual_lanes_.begin(), lanes_}, usual_blocks_),
        endings_(call, kernels, waiting) {
    if (kernels.pad_themselves && call.hasher().is_tree()) closing_ = mode_.closing(0), counted_bits_ = 0;
  }

  // For LongestFirst.

  uint64_t operator()(size_t index) const { return mode_.padded_blocks(size_of(part_, index)); }

  size_t sift(JobRange range, uint16_t* rest) {
    // The usual sizes are from `least` on, and below `room`.
    const size_t blocks = usual_blocks_, least = blocks > 1 ? mode_.room(blocks - 1) : fits(0) ? 0 : 1;
    const size_t room = std::min(mode_.room(blocks), short_size_);
    if (room <= least || !fits(least)) {
      std::iota(rest, rest + range.size(), 0);
      return range.size();
    }
    return by_form(part_, [&](const hashjit_part& part) __attribute__((always_inline)) {
      const uint8_t* const start = start_;
      const size_t step = cut_.size;
      const uint64_t closing = closing_, counted_bits = counted_bits_;
      uint16_t* kept = rest;
      uint8_t* out = out_of(range.begin);
      for (size_t i = range.begin; i < range.end;) {
        Lane *const first = usual_.next(), *lane = first;
        const size_t end = std::min(range.end, i + usual_.room_left());
        prefetch_all(part, {i + lanes_, std::min(range.end, end + lanes_)}, room);
        for (; i < end; ++i, out += step) {
          const size_t size = size_of(part, i), is_usual = size - least < room - least ? 1 : 0;
          *lane = {start, data_of(part, i), MessageEnd{size, closing + (size & counted_bits)}.as_counter(),
                   out};
          *kept = static_cast<uint16_t>(i - range.begin);
          lane += is_usual, kept += 1 - is_usual;
        }
        usual_.add(lane - first);
      }
      return static_cast<size_t>(kept - rest);
    });
  }

  // A kernel for blocks fetches the later lines itself.
  void prefetch(size_t index) const {
    const uint8_t* const data = data_of(part_, index);
    const size_t step = std::min<size_t>(size_of(part_, index) / 3, 64);
    fetch_early(data), fetch_early(data, step), fetch_early(data, 2 * step), fetch_early(data, 3 * step);
  }

  // Takes a message that needs no lane of its own: one that is short, or that doesn't fit a lane.
  [[gnu::always_inline]] bool take_if_short(size_t index) {
    const size_t size = size_of(part_, index);
    if (!fits(size)) [[unlikely]] {
      digest_alone(call_, prefix_, {data_of(part_, index), size}, cut_, out_of(index));
    } else if (size < short_size_) {
      end(start_, data_of(part_, index), {size, closing_of(size)}, out_of(index));
    } else {
      return false;
    }
    return true;
  }

  void flush() { endings_.finish_with(usual_); }

 protected:
  using MessageEnd = codegen::MessageEnd;

  // Most short messages have only a first and a last line, and where they lie in order the last is the next's
  // first.
  [[gnu::always_inline]] static void prefetch_all(const hashjit_part& part, JobRange range, size_t room) {
    for (size_t i = range.begin; i < range.end; ++i) {
      fetch_early(data_of(part, i));
      if (part.pointers != nullptr) fetch_early(data_of(part, i), size_of(part, i));
    }
    for (size_t at = 64; at < room - 1; at += 64) {
      for (size_t i = range.begin; i < range.end; ++i) fetch_early(data_of(part, i), at);
    }
  }

  [[nodiscard]] bool fits(size_t size) const {
    return fits_a_lane(mode_, prefix_, size, cut_) && size <= MessageEnd::max_closing - closing_;
  }
  [[nodiscard]] uint8_t* out_of(size_t index) const { return out_ + (index - first_) * cut_.size; }

  [[nodiscard]] uint64_t closing_of(size_t size) const { return closing_ + (size & counted_bits_); }

  [[gnu::always_inline]] void end(const uint8_t* state, const uint8_t* rest, MessageEnd end, uint8_t* out) {
    *endings_.next() = {state, rest, end.as_counter(), out};
    endings_.add(1);
  }

  Call& call_;
  spec::Mode mode_;
  hashjit_part part_;
  const Prefix* prefix_;
  const uint8_t* start_;  // the state that every message starts from
  uint8_t* out_;
  size_t first_;
  Cut cut_;
  size_t short_size_, usual_blocks_, lanes_;
  // Mode::closing of a message is `closing_`, plus the `counted_bits_` of its size.
  uint64_t closing_, counted_bits_ = UINT64_MAX;
  LaneTable<> usual_lanes_;
  Endings usual_, endings_;
};

// Two large kernels drive each other from the core's cache of decoded instructions. So that they seldom take
// turns, several sets of endings wait.
constexpr size_t most_waiting = 3 * max_lanes;

// The jobs of a LaneRunner.
class LongMessages : public ShortMessages {
 public:
  LongMessages(Call& call, const EndingKernels& kernels, const Messages& messages, std::span<Lane> waiting)
      : ShortMessages(call, kernels, messages, waiting),
        plain_sizes_(fits(UINT32_MAX) ? UINT32_MAX - short_size_ : 0) {
    const size_t slots = 2 * call.widest().lanes(), pitch = call.hasher().spec().state_size();
    for (size_t i = 0; i < slots; ++i) states_[i] = &storage_[i * pitch];
    for (size_t i = 0; i < waiting.size(); ++i) waiting_states_[i] = &storage_[(slots + i) * pitch];
  }

  // The endings that can wait, with their states.
  static size_t room_to_wait(Call& call, const EndingKernels& kernels) {
    const size_t lanes = kernels.widest->lanes();
    const size_t states = sizeof storage_ / call.hasher().spec().state_size() - 2 * call.widest().lanes();
    return kernels.pad_themselves
               ? std::max(std::min({states, most_waiting, call.share()}) / lanes * lanes, lanes)
               : lanes;
  }

  static size_t slots() { return max_slots; }

  [[gnu::always_inline]] uint64_t start(size_t index, Lane& lane, size_t slot) {
    const size_t size = size_of(part_, index);
    if (size - short_size_ >= plain_sizes_ && take_if_short(index)) return 0;
    lane = {start_, data_of(part_, index), nullptr, states_[slot]};
    jobs_[slot] = {lane.input + size, closing_of(size), out_of(index)};
    return mode_.split(size).blocks;
  }

  void advance(Lane& lane, size_t /*slot*/, uint64_t blocks) const {
    advance_blocks(lane, blocks * mode_.block_size());
  }

  // The ending keeps the lane's state, and the lane gets another. That saves a copy.
  [[gnu::always_inline]] uint64_t resume(Lane& lane, size_t slot) {
    const Job& job = jobs_[slot];
    std::swap(states_[slot], waiting_states_[endings_.count()]);
    end(lane.state, lane.input, {static_cast<size_t>(job.end - lane.input), job.closing}, job.out);
    return 0;
  }

 private:
  struct Job {
    const uint8_t* end;
    uint64_t closing;
    uint8_t* out;
  };

  size_t plain_sizes_;  // So many sizes from `short_size_` on are known to need a lane.
  std::array<Job, max_slots> jobs_;
  std::array<uint8_t*, max_slots> states_;
  std::array<uint8_t*, most_waiting> waiting_states_;
  alignas(64) std::array<uint8_t, 3 * lane_states_size> storage_;
};

[[gnu::noinline]] void digest_long_messages(Call& call, const EndingKernels& kernels,
                                            const Messages& messages, const JobCursor& cursor) {
  LaneTable<most_waiting> waiting;
  LongMessages jobs(call, kernels, messages, {waiting.begin(), LongMessages::room_to_wait(call, kernels)});
  const size_t lanes = call.widest().lanes();
  LongestFirst sorted(cursor, lanes, jobs);
  // The more lanes there are, the more it costs to stop them all for one.
  const uint64_t slack = kernels.pad_themselves ? call.hasher().mode().split(4 * lanes + 1).blocks : 0;
  LaneRunner(call, sorted, jobs, slack).run();
  jobs.flush();
}

[[gnu::noinline]] void digest_short_messages(Call& call, const EndingKernels& kernels,
                                             const Messages& messages, const JobCursor& cursor) {
  LaneTable<> waiting;
  ShortMessages jobs(call, kernels, messages, {waiting.begin(), kernels.widest->lanes()});
  LongestFirst sorted(cursor, kernels.widest->lanes(), jobs);
  for (size_t index = 0; sorted.take(index);) jobs.take_if_short(index);
  jobs.flush();
}

bool are_all_short(const Call& call, const EndingKernels& kernels) {
  return kernels.pad_themselves && &call.ladder() == &kernels.ladder;
}

}  // namespace

void digest_messages(Call& call, const EndingKernels& kernels, const Messages& messages, JobCursor&& cursor) {
  (are_all_short(call, kernels) ? digest_short_messages : digest_long_messages)(call, kernels, messages,
                                                                                cursor);
}

// A message that is too long for a forest fills the lanes by itself.
void digest_trees(Call& call, const EndingKernels& kernels, const Messages& messages, JobRange range) {
  const Cut cut = kernels.cut;
  const auto piece = [part = messages.part](size_t i) { return Piece{data_of(part, i), size_of(part, i)}; };
  const auto out = [&](size_t i) { return messages.out + (i - messages.first) * cut.size; };
  bool has_long = false;
  Forest::hash(call, range.size(), range.size() * kernels.average_size, cut.size, [&](Forest& forest) {
    for (size_t i = range.begin; i < range.end; ++i)
      has_long |= !forest.add_message(messages.prefix, piece(i), out(i));
  });
  for (size_t i = range.begin; i < range.end && (has_long || cut.last_mask != 0xFF); ++i) {
    if (piece(i).size > Forest::longest_message) digest_alone(call, messages.prefix, piece(i), cut, out(i));
    out(i)[cut.size - 1] &= cut.last_mask;
  }
}

size_t digest_messages_stack(const Call& call, const EndingKernels& kernels) {
  if (are_all_short(call, kernels)) return sizeof(ShortMessages) + 2 * sizeof(LaneTable<>) + sorting_stack;
  return lanes_stack<LongMessages> + sizeof(LaneTable<most_waiting>) +
         (kernels.pad_themselves ? 0 : padding_stack);
}

}  // namespace hashjit::engine
