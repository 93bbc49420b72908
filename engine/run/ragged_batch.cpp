// A message's whole blocks are hashed where they lie, in a lane that is refilled as soon as they end. Its
// tail then waits for other tails that pad to as many blocks. So ragged messages cost little more than one
// kernel call each, and short ones share a call.
#include "engine/run/ragged_batch.hpp"

#include <utility>

#include "engine/run/lanes.hpp"
#include "engine/run/message.hpp"

namespace hashjit::engine {
namespace {

// Gathers the ends of messages that pad to so many blocks, until they fill a kernel.
template <size_t blocks>
class Tails {
 public:
  Tails(Call& call, Cut cut)
      : hasher_(call.hasher()),
        cut_(cut),
        tail_writer_(hasher_.tail_writer()),
        digest_is_state_(hasher_.digest_is_state()),
        ladder_(call.ladder()),
        widest_(call.widest()),
        tally_(call),
        pitch_(blocks * hasher_.mode().block_size()),
        room_(room_for(widest_.lanes())) {
    for (size_t i = 0; i < room_; ++i) states_[i] = &storage_[i * hasher_.state_pitch()];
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
    lanes_[at] = {closed(hasher_, state, total, states_[at]), is_whole ? rest : bytes, nullptr,
                  digest_is_state_ ? out : states_[at]};
    outs_[at] = out;
    if (!is_whole) tail_writer_.write(rest, size, total, blocks, bytes);
    if (at + 1 == room_) flush();
  }

  void flush() {
    const size_t count = std::exchange(count_, 0);
    const auto run = [&](size_t each) {
      run_all(ladder_, widest_, lanes_.begin(), count, each);
      tally_.add(count * each);
    };
    run(blocks);
    if (digest_is_state_) return;
    write_outputs(
        hasher_.spec(), cut_, {lanes_.begin(), count}, [&](size_t i) { return outs_[i]; }, [&] { run(1); });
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
  Tally tally_;
  size_t pitch_, room_, count_ = 0;
};

class MessageJobs {
 public:
  MessageJobs(Call& call, const Prefix* prefix, const hashjit_part& messages, Cut cut, uint8_t* out,
              size_t first)
      : call_(call),
        prefix_(prefix),
        mode_(call.hasher().mode()),
        start_((prefix != nullptr ? prefix->state : call.hasher().iv()).data()),
        bytes_before_(prefix != nullptr ? mode_.block_size() : 0),
        tail_writer_(call.hasher().tail_writer()),
        messages_(messages),
        out_(out),
        first_(first),
        cut_(cut),
        one_block_room_(mode_.room(1)),
        short_tails_(call, cut),
        long_tails_(call, cut) {
    for (size_t i = 0; i < 2 * call.widest().lanes(); ++i)
      states_[i] = &storage_[i * call.hasher().state_pitch()];
  }

  static size_t slots() { return max_slots; }

  // Takes a message that needs no lane of its own: one that is all tail, or that doesn't fit a lane.
  [[gnu::always_inline]] bool take_if_short(size_t index) {
    const size_t size = size_of(messages_, index);
    uint8_t* const out = out_ + (index - first_) * cut_.size;
    if (!fits_a_lane(mode_, prefix_, size, cut_)) [[unlikely]] {
      digest_alone(call_, prefix_, {data_of(messages_, index), size}, cut_, out);
    } else if (size < one_block_room_) {
      short_tails_.add(start_, data_of(messages_, index), size, bytes_before_ + size, out);
    } else if (tail_writer_.body_blocks(size) == 0) {
      long_tails_.add(start_, data_of(messages_, index), size, bytes_before_ + size, out);
    } else {
      return false;
    }
    return true;
  }

  [[gnu::always_inline]] uint64_t start(size_t index, Lane& lane, size_t slot) {
    if (take_if_short(index)) return 0;
    indices_[slot] = index;
    lane = {start_, data_of(messages_, index), nullptr, states_[slot]};
    return mode_.split(size_of(messages_, index)).blocks;
  }

  void advance(Lane& lane, size_t /*slot*/, uint64_t blocks) const {
    advance_blocks(lane, blocks * mode_.block_size());
  }

  uint64_t resume(Lane& lane, size_t slot) {
    const size_t index = indices_[slot], size = size_of(messages_, index);
    const size_t rest = mode_.split(size).rest;
    uint8_t* const out = out_ + (index - first_) * cut_.size;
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
  Call& call_;
  const Prefix* prefix_;
  spec::Mode mode_;
  const uint8_t* start_;  // the state that every message starts from
  size_t bytes_before_;
  TailWriter tail_writer_;
  hashjit_part messages_;
  uint8_t* out_;
  size_t first_;
  Cut cut_;
  size_t one_block_room_;
  std::array<size_t, max_slots> indices_;
  std::array<uint8_t*, max_slots> states_;
  alignas(64) std::array<uint8_t, 2 * lane_states_size> storage_;
  static_assert(spec::Mode::max_tail_blocks == 2);
  Tails<1> short_tails_;
  Tails<2> long_tails_;
};

}  // namespace

void digest_messages(Call& call, const Prefix* prefix, const hashjit_part& messages, JobCursor&& cursor,
                     Cut cut, uint8_t* out, size_t first) {
  MessageJobs jobs(call, prefix, messages, cut, out, first);
  // Many batches have only short messages, which gain nothing from being sorted.
  for (size_t index = 0; cursor.take(index);) {
    if (jobs.take_if_short(index)) continue;
    cursor.put_back();
    run_lanes(call, cursor, jobs, [messages, writer = call.hasher().tail_writer()](size_t message) {
      return writer.body_blocks(size_of(messages, message));
    });
    break;
  }
  jobs.flush();
}

size_t digest_messages_stack() { return lanes_stack<MessageJobs>; }

}  // namespace hashjit::engine
