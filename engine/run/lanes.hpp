// Keeps a kernel's lanes full.
//
// Each job that has a lane needs some count of the kernel's iterations. A call runs all lanes for the least
// of those counts. The lanes whose jobs then end take the next jobs, and the others go on where they were.
//
// The last jobs would leave lanes empty, so once fewer than a full set are still to come, all are taken in.
// Long ones then take turns on the lanes: five equal jobs on four lanes each sit out a fifth of the time, and
// end together. Short ones don't repay the extra calls, and narrower kernels finish them.
//
// The first `held_` entries of the tables are jobs. A kernel runs the first of those, and the rest wait. It
// always runs all of its lanes, so any without a job repeat the first lane's input into a spare output.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "engine/run/call.hpp"
#include "engine/run/lane_costs.hpp"
#include "engine/run/longest_first.hpp"
#include "spec/portable.hpp"

namespace hashjit::engine {

using codegen::Lane;

// Lanes that start with no value. To clear them all would take as long as a short digest.
template <size_t size = max_lanes>
class LaneTable {
 public:
  LaneTable() {}  // NOLINT(modernize-use-equals-default): the default would clear them

  Lane* begin() { return lanes_; }
  Lane& operator[](size_t at) { return lanes_[at]; }

 private:
  union {
    Lane lanes_[size];  // NOLINT(modernize-avoid-c-arrays): only a plain array comes to life by assignment
  };
};

// The most jobs that a thread holds at once.
inline constexpr size_t max_slots = 2 * max_lanes;

// Where spare lanes write: a state, or PBKDF2's two digests.
using SpareOutput = std::array<uint8_t, std::max(spec::max_state_size, 2 * spec::max_digest_size)>;

// Runs `working` lanes, while any others repeat the first.
[[gnu::noinline]] inline void run_with_spares(const Kernel& kernel, const Lane* lanes, size_t working,
                                              uint64_t count) {
  SpareOutput spare;
  std::fill_n(spare.data(), 2 * spec::max_digest_size, 0);  // A kernel reads only digests from there.
  LaneTable<> all;
  for (size_t i = 0; i < working; ++i) all[i] = lanes[i];
  for (size_t i = working; i < kernel.lanes(); ++i)
    all[i] = {lanes[0].state, lanes[0].input, lanes[0].counter, spare.data()};
  kernel(all.begin(), count);
  spec::wipe(spare.data(), sizeof spare);
}

[[gnu::always_inline]] inline void run_kernel(const Kernel& kernel, const Lane* lanes, size_t working,
                                              uint64_t count) {
  working == kernel.lanes() ? kernel(lanes, count) : run_with_spares(kernel, lanes, working, count);
}

// Runs fewer jobs than fill `widest`, all for one count, on the kernels that suit them.
inline void run_leftovers(const Ladder& ladder, const Kernel& widest, const Lane* lanes, size_t jobs,
                          uint64_t count) {
  while (jobs != 0) {
    const Kernel& kernel = ladder.narrower(jobs, widest, count);
    const size_t working = std::min(jobs, kernel.lanes());
    jobs -= working;
    run_kernel(kernel, lanes + jobs, working, count);
  }
}

// Runs any number of jobs, all for one count.
inline void run_all(const Ladder& ladder, const Kernel& widest, const Lane* lanes, size_t jobs,
                    uint64_t count) {
  for (; jobs >= widest.lanes(); jobs -= widest.lanes(), lanes += widest.lanes()) widest(lanes, count);
  run_leftovers(ladder, widest, lanes, jobs, count);
}

// The cursor is a JobCursor, or has its methods. A job keeps its slot, which is below twice the widest
// kernel's lanes, until it ends. Jobs has:
//   size_t slots()                                    how many it has room for, which fill any kernel
//   uint64_t start(size_t job, Lane&, size_t slot)    sets the lane up, and returns the kernel's count; or 0,
//                                                     if the job needs no lane
//   void advance(Lane&, size_t slot, uint64_t count)  after each kernel call
//   uint64_t resume(Lane&, size_t slot)               once the count is used up: another, or 0 to end the job
template <class Cursor, class Jobs>
class LaneRunner {
 public:
  // A job with at most `slack` iterations left may be resumed early, beside one that has ended.
  LaneRunner(Call& call, Cursor& cursor, Jobs& jobs, uint64_t slack = 0)
      : ladder_(call.ladder()),
        widest_(call.widest()),
        slice_(call.slice()),
        slack_(slack),
        tally_(call),
        cursor_(cursor),
        jobs_(jobs),
        most_held_(std::min(cursor.share(), jobs.slots())) {}

  [[gnu::always_inline]] void run() {
    while (take_jobs_in(), held_ != 0) {
      if (const Kernel* shared = kernel_for_turns()) {
        take_turns(*shared);
      } else {
        run_until_one_ends(kernel_for(held_));
      }
    }
    tally_.flush();
  }

 private:
  static_assert(max_lanes <= 64, "a word has a bit for each lane");

  [[nodiscard]] const Kernel& kernel_for(size_t jobs) const {
    return jobs >= widest_.lanes() ? widest_ : ladder_.narrower(jobs, widest_, left_[0], true);
  }

  [[nodiscard]] const Kernel* kernel_for_turns() const {
    if (held_ == widest_.lanes()) return nullptr;
    const size_t lanes = lanes_for_turns(ladder_, widest_.lanes(), {left_.data(), held_});
    if (lanes == 0) return nullptr;
    const Kernel& kernel = kernel_for(lanes);
    return kernel.lanes() < held_ ? &kernel : nullptr;
  }

  [[gnu::always_inline]] bool start_a_job(size_t at) {
    for (size_t job = 0; cursor_.take(job);) {
      left_[at] = jobs_.start(job, lanes_[at], slots_[at]);
      if (left_[at] != 0) return true;
    }
    return false;
  }

  void take_jobs_in() {
    const size_t lanes = widest_.lanes();
    const auto wants_one = [&] {
      if (held_ < lanes) return true;
      const size_t expected = cursor_.expected();
      return expected != 0 && held_ + expected < 2 * lanes;
    };
    for (; held_ < most_held_ && wants_one(); ++held_) {
      if (held_ == numbered_) slots_[held_] = static_cast<uint16_t>(numbered_++);
      if (!start_a_job(held_)) return;
    }
  }

  // Runs the first jobs for at most `most` iterations. Returns how many, and a bit for each job whose
  // count is used up.
  [[gnu::always_inline]] std::pair<uint64_t, uint64_t> call(const Kernel& kernel, size_t working,
                                                            uint64_t most) {
    uint64_t step = std::min(most, slice_), ended = 0;
    for (size_t i = 0; i < working; ++i) step = std::min(step, left_[i]);
    run_kernel(kernel, lanes_.begin(), working, step);
    // No branch here depends on which lane ended, since it would be mispredicted.
    for (size_t i = working; i-- > 0;) {
      jobs_.advance(lanes_[i], slots_[i], step);
      left_[i] -= step;
      ended = 2 * ended + (left_[i] <= slack_ ? 1 : 0);
    }
    tally_.add(step * working);
    return {step, ended};
  }

  void run_until_one_ends(const Kernel& kernel) {
    const size_t working = std::min(held_, kernel.lanes());
    const bool some_wait = held_ > working;
    bool resumed = false, emptied = false;
    for (uint64_t ended = call(kernel, working, UINT64_MAX).second; ended != 0; ended &= ended - 1) {
      const size_t i = std::countr_zero(ended);
      left_[i] = jobs_.resume(lanes_[i], slots_[i]);
      if (left_[i] != 0) {
        resumed = true;
      } else if (some_wait || !start_a_job(i)) {
        emptied = true;
      }
    }
    // A job that resumes may do so for ever, so those that wait go first next time.
    if (resumed && some_wait) {
      const auto turn = [&](auto& all) {
        std::rotate(all.begin(), all.begin() + working, all.begin() + held_);
      };
      turn(lanes_), turn(left_), turn(slots_);
    }
    if (emptied) drop_ended();
  }

  // All jobs share one deadline, by which the lanes can just do their work. A job waits until it has no time
  // to spare, and then takes the lane of one that has. None resumes before the deadline, so none can starve.
  void take_turns(const Kernel& kernel) {
    const size_t lanes = kernel.lanes();
    size_t unfinished = held_;
    for (uint64_t time = time_for_turns(lanes, {left_.data(), held_}); time != 0 && unfinished != 0;) {
      uint64_t least_to_spare = time;
      for (size_t waiting = lanes, running = 0; waiting < unfinished; ++waiting) {
        for (; left_[waiting] >= time && running < lanes; ++running) {
          if (left_[running] < time) exchange(waiting, running);
        }
        if (left_[waiting] < time) least_to_spare = std::min(least_to_spare, time - left_[waiting]);
      }
      const Kernel& fitting = unfinished >= lanes ? kernel : ladder_.narrower(unfinished, kernel, time, true);
      const size_t working = std::min(unfinished, fitting.lanes());
      time -= call(fitting, working, least_to_spare).first;
      for (size_t i = working; i-- > 0;) {
        if (left_[i] == 0) exchange(i, --unfinished);
      }
    }
    for (size_t i = unfinished; i < held_; ++i) left_[i] = jobs_.resume(lanes_[i], slots_[i]);
    drop_ended();
  }

  void exchange(size_t a, size_t b) {
    std::swap(lanes_[a], lanes_[b]);
    std::swap(left_[a], left_[b]);
    std::swap(slots_[a], slots_[b]);
  }

  // Keeps the others in order. The free slots gather behind them.
  void drop_ended() {
    size_t kept = 0;
    for (size_t i = 0; i < held_; ++i) {
      if (left_[i] == 0) continue;
      if (kept != i) exchange(kept, i);
      ++kept;
    }
    held_ = kept;
  }

  const Ladder& ladder_;
  const Kernel& widest_;
  uint64_t slice_, slack_;
  Tally tally_;
  Cursor& cursor_;
  Jobs& jobs_;
  size_t most_held_, held_ = 0;
  size_t numbered_ = 0;  // the entries of `slots_` that have been given a number
  LaneTable<max_slots> lanes_;
  std::array<uint64_t, max_slots> left_;
  std::array<uint16_t, max_slots> slots_;
};

// Runs the cursor's jobs on this thread. `length` gives a job's count, so that like ones can share a kernel.
template <class Jobs, class Length>
void run_lanes(Call& call, const JobCursor& cursor, Jobs& jobs, Length length) {
  LongestFirst sorted(cursor, call.widest().lanes(), length);
  LaneRunner(call, sorted, jobs).run();
}

// The stack that `run_lanes` and its jobs take.
template <class Jobs>
inline constexpr size_t lanes_stack =
    sizeof(Jobs) + sizeof(LaneRunner<JobCursor, Jobs>) + sizeof(LaneTable<>) + sorting_stack;

// Runs all of a call's jobs. Each thread has a Jobs of its own, which is made from the arguments.
template <class Jobs, class Length, class... Arguments>
void run_in_lanes(Call& call, Length length, Arguments&... arguments) {
  (void)call.widest();
  const auto work = [&] {
    Jobs jobs(arguments...);
    run_lanes(call, JobCursor(call), jobs, length);
  };
  call.run(work, lanes_stack<Jobs>);
}

// The `advance` of the blocks shape.
inline void advance_blocks(Lane& lane, size_t bytes) {
  lane.state = lane.output;
  lane.input += bytes;
}

}  // namespace hashjit::engine
