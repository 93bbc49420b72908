// Each segment starts from the checkpoint before it, so a batch of segments is a set of independent
// chains. Long ones are watched, and checked as they end. For short ones that would take longer than the
// hashing, so all their chains run, then all their mixins, and then all are compared.
// A device does the mixins of the watched chains that end in one launch as a batch too.
#include "engine/uses/proofs/verifier.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "engine/errors.hpp"
#include "engine/run/message.hpp"
#include "engine/uses/batch.hpp"

namespace hashjit::engine {
namespace {

constexpr uint64_t most_iterations_unwatched = 64;  // a segment, on average

// A device gets two sets of chains that each fill it, so that it hashes one while the other is copied.
size_t segments_in_a_batch(const Hasher& hasher) {
  constexpr size_t least = 4096, most = size_t{1} << 19;
  const Device* const device = hasher.settings().device;
  return device != nullptr ? std::clamp(2 * device->jobs_to_fill(), least, most) : least;
}

size_t lanes_in_all(const Effort& effort) {
  return effort.kernel != nullptr ? effort.threads * effort.kernel->lanes : 0;
}

// The segments that are checked together. Once one is bad, those after it are given up.
class SegmentBatch {
 public:
  SegmentBatch(const Hasher& hasher, Progress& progress)
      : hasher_(hasher),
        progress_(progress),
        size_(hasher.spec().digest_size()),
        most_(segments_in_a_batch(hasher)) {
    make_room();
  }

  // Empties the batch.
  void begin_at(const DigestBytes& start) {
    count_ = mixins_ = work_ = 0;
    std::copy_n(start.data(), size_, checkpoints_.data());
  }

  [[nodiscard]] size_t size() const { return count_; }
  [[nodiscard]] bool is_full() const { return count_ == most_; }

  void add(const ProofSegment& segment) {
    if (count_ == iterations_.size()) make_room();
    const size_t index = count_++;
    const bool mixed = segment.mixin != nullptr;
    iterations_[index] = segment.iterations - (mixed ? 1 : 0);
    notes_[index] = {segment.line, mixed ? mixins_++ : unmixed};
    work_ += segment.iterations;
    runtime::copy_short(segment.checkpoint, size_, checkpoint(index));
    if (mixed) runtime::copy_short(segment.mixin, size_, pair(index) + size_);
  }

  Effort check() {
    first_bad_ = count_;
    std::copy_n(checkpoints_.data(), count_ * size_, values_.data());
    Chains chains{
        .values = values_.data(), .iterations = iterations_.data(), .count = count_, .progress = &progress_};
    if (work_ > most_iterations_unwatched * count_)
      chains.is_wanted = [this](size_t index, bool at_end) { return is_wanted(index, at_end); };
    chains.after_asking = [this] { check_ended_mixins(); };
    const Effort effort = run_chains(hasher_, hasher_.ladder(Hasher::Use::chain), chains);
    if (!chains.is_wanted) check_all_ends();
    return effort;
  }

  // After `check`, adds the good segments to the verdict, and names any bad one.
  void report(Verdict& verdict) {
    const size_t good = first_bad_;
    verdict.iterations += work_;
    for (size_t i = good; i < count_; ++i)
      verdict.iterations -= iterations_[i] + (notes_[i].pair != unmixed ? 1 : 0);
    std::copy_n(&checkpoints_[good * size_], size_, verdict.end.data());
    verdict.segments += good;
    if (good == count_) return;
    verdict.bad_segment = verdict.segments + 1;
    verdict.bad_line = notes_[good].line;
  }

 private:
  static constexpr size_t unmixed = SIZE_MAX;
  struct Note {
    uint64_t line;
    size_t pair;  // its place in `pairs_`, or `unmixed`
  };

  uint8_t* checkpoint(size_t index) { return &checkpoints_[(index + 1) * size_]; }
  uint8_t* value(size_t index) { return &values_[index * size_]; }
  uint8_t* pair(size_t index) { return &pairs_[notes_[index].pair * 2 * size_]; }

  // The room grows, so that a proof of a few segments doesn't pay for a whole batch.
  void make_room() {
    const size_t room = std::clamp<size_t>(4 * count_, 16, most_);
    iterations_.resize(room);
    notes_.resize(room);
    checkpoints_.resize((room + 1) * size_);
    values_.resize(room * size_);
    pairs_.resize(room * 2 * size_);
    mixed_.resize(room * size_);
  }

  void check_all_ends() {
    if (mixins_ != 0) mix_all();
    const uint8_t* const ends = mixins_ == count_ ? mixed_.data() : values_.data();
    if (std::memcmp(ends, checkpoint(0), count_ * size_) != 0)
      first_bad_ = (std::mismatch(ends, ends + count_ * size_, checkpoint(0)).first - ends) / size_;
    progress_.add(mixins_);
  }

  // Leaves the results in `mixed_`, and also among the other segments' values if there are any.
  void mix_all() {
    for (size_t i = 0; i < count_; ++i) {
      if (notes_[i].pair != unmixed) runtime::copy_short(value(i), size_, pair(i));
    }
    mix(pairs_.data(), mixins_);
    if (mixins_ == count_) return;
    for (size_t i = 0; i < count_; ++i) {
      if (notes_[i].pair != unmixed) runtime::copy_short(&mixed_[notes_[i].pair * size_], size_, value(i));
    }
  }

  // Writes `mixed_`. The outer call keeps the batch from reporting progress of its own.
  void mix(const uint8_t* pairs, size_t count) {
    const Call outer(hasher_, {});
    const hashjit_part part{.data = pairs, .size = 2 * size_, .stride = 2 * size_};
    Batch batch = plain_batch({&part, 1}, count, digest_cut(hasher_.spec()), mixed_.data());
    batch.outer = &outer;
    hash_batch(hasher_, batch);
  }

  bool is_wanted(size_t index, bool at_end) {
    if (index >= first_bad_.load(std::memory_order_relaxed)) return false;
    if (at_end && notes_[index].pair != unmixed && hasher_.settings().device != nullptr) {
      ended_.push_back(index);
    } else if (at_end && !reaches_checkpoint(index)) {
      give_up_from(index);
    }
    return true;
  }

  void check_ended_mixins() {
    if (ended_.empty()) return;
    std::vector<uint8_t> pairs;
    for (const size_t index : ended_) {
      runtime::copy_short(value(index), size_, pair(index));
      pairs.insert(pairs.end(), pair(index), pair(index) + 2 * size_);
    }
    mix(pairs.data(), ended_.size());
    for (size_t i = 0; i < ended_.size(); ++i) {
      if (std::memcmp(&mixed_[i * size_], checkpoint(ended_[i]), size_) != 0) give_up_from(ended_[i]);
    }
    progress_.add(ended_.size());
    ended_.clear();
  }

  bool reaches_checkpoint(size_t index) {
    if (notes_[index].pair != unmixed) {
      runtime::copy_short(value(index), size_, pair(index));
      Call call(hasher_, {});
      digest_alone(call, nullptr, {pair(index), 2 * size_}, digest_cut(hasher_.spec()), value(index));
      progress_.add(1);
    }
    return std::memcmp(value(index), checkpoint(index), size_) == 0;
  }

  void give_up_from(size_t index) {
    size_t first = first_bad_.load();
    while (index < first && !first_bad_.compare_exchange_weak(first, index)) {
    }
  }

  const Hasher& hasher_;
  Progress& progress_;
  size_t size_;  // of a digest
  size_t most_;  // segments
  size_t count_ = 0, mixins_ = 0;
  uint64_t work_ = 0;                 // iterations in all
  std::vector<uint64_t> iterations_;  // of each chain, so without a mixin's
  std::vector<Note> notes_;
  std::vector<uint8_t> checkpoints_;  // the start, and then each segment's
  std::vector<uint8_t> values_;
  std::vector<uint8_t> pairs_, mixed_;  // for each mixin: a value and the mixin; their digest
  std::vector<size_t> ended_;           // on a device: segments that lack only their mixin
  std::atomic<size_t> first_bad_ = 0;
};

// Takes a proof's segments in order, and checks them whenever a batch is full or it is asked to.
class SegmentChecker {
 public:
  SegmentChecker(const Hasher& hasher, const DigestBytes& start, uint64_t total, const ProofLimits& limits)
      : limits_(limits),
        verdict_{.start = start, .end = start},
        progress_(limits.progress, total),
        batch_(hasher, progress_) {
    progress_.report();
    batch_.begin_at(start);
  }

  // Both return false once a segment is found to be bad, and must not be called again.
  bool add(const ProofSegment& segment) {
    add_within_limit(claimed_, segment.iterations, segment.line, limits_);
    batch_.add(segment);
    return !batch_.is_full() || check_batch();
  }
  bool catch_up() {
    if (batch_.size() != 0 && !check_batch()) return false;
    progress_.report_the_rest();
    return true;
  }

  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  bool check_batch() {
    const Effort effort = batch_.check();
    if (lanes_in_all(effort) > lanes_in_all(verdict_.effort)) verdict_.effort = effort;
    batch_.report(verdict_);
    batch_.begin_at(verdict_.end);
    return verdict_.bad_segment == 0;
  }

  const ProofLimits& limits_;
  Verdict verdict_;
  Progress progress_;
  SegmentBatch batch_;
  uint64_t claimed_ = 0;
};

}  // namespace

uint64_t total_iterations(const NextSegment& next, const ProofLimits& limits) {
  uint64_t total = 0;
  for (ProofSegment segment; next(segment);)
    add_within_limit(total, segment.iterations, segment.line, limits);
  return total;
}

Verdict verify(const Hasher& hasher, const DigestBytes& start, const NextSegment& next, uint64_t total,
               const ProofLimits& limits) {
  SegmentChecker checker(hasher, start, total, limits);
  for (ProofSegment segment; next(segment);) {
    if (!checker.add(segment)) return checker.verdict();
  }
  checker.catch_up();
  Verdict verdict = checker.verdict();
  verdict.finished = verdict.bad_segment == 0;
  return verdict;
}

Verdict verify_text(const Hasher& hasher, const ProofSource& source, const ProofLimits& limits) {
  uint64_t total = 0;
  if (source.rewind) {
    ProofReader reader(hasher, source.read, source.partial);
    total = total_iterations([&](ProofSegment& segment) { return reader.skim(segment); }, limits);
    source.rewind();
  }

  // Both are empty while the header is read.
  std::optional<ProofReader> reader;
  std::optional<SegmentChecker> checker;
  const auto use_the_pause = [&] {
    if (checker && !checker->catch_up()) throw StopChecking();
  };
  const auto read = [&](std::span<char> buffer) -> size_t {
    if (source.idle && source.idle()) use_the_pause();
    for (;;) {
      if (const size_t size = source.read(buffer); size != 0 || !source.wait) return size;
      use_the_pause();
      if (!source.wait()) return 0;
    }
  };
  try {
    reader.emplace(hasher, read, source.partial);
    if (source.check_start) source.check_start(reader->start());
    checker.emplace(hasher, reader->start(), total, limits);
    for (ProofSegment segment; reader->next(segment);) {
      if (!checker->add(segment)) return checker->verdict();
    }
    if (!checker->catch_up()) return checker->verdict();
  } catch (const StopChecking&) {
    return checker ? checker->verdict() : Verdict{};
  }

  Verdict verdict = checker->verdict();
  if (verdict.segments == 0) throw std::invalid_argument("the proof has no segment yet");
  verdict.finished = reader->finished();
  verdict.resume_at = reader->resume_at();
  return verdict;
}

bool reaches_checkpoint(const Hasher& hasher, const LoneSegment& segment, const ProofLimits& limits) {
  SegmentChecker checker(hasher, segment.from, segment.iterations, limits);
  return checker.add({segment.iterations, segment.checkpoint.data(),
                      segment.mixin ? segment.mixin->data() : nullptr, segment.line}) &&
         checker.catch_up();
}

Verdict scan_text(const Hasher& hasher, const ReadText& read, bool partial, const ProofLimits& limits,
                  std::vector<LoneSegment>* last) {
  const size_t size = hasher.spec().digest_size();
  ProofReader reader(hasher, read, partial);
  Verdict claim{.start = reader.start(), .end = reader.start()};
  for (ProofSegment segment; reader.next(segment); ++claim.segments) {
    add_within_limit(claim.iterations, segment.iterations, segment.line, limits);
    if (last != nullptr) {
      for (LoneSegment& earlier : *last) earlier.iterations_after += segment.iterations;
      std::erase_if(*last, [](const LoneSegment& one) { return one.iterations_after >= one.iterations; });
      LoneSegment& lone = last->emplace_back();
      lone.from = claim.end;
      lone.iterations = segment.iterations;
      lone.line = segment.line;
      runtime::copy_short(segment.checkpoint, size, lone.checkpoint.data());
      if (segment.mixin != nullptr) runtime::copy_short(segment.mixin, size, lone.mixin.emplace().data());
    }
    runtime::copy_short(segment.checkpoint, size, claim.end.data());
  }
  claim.finished = reader.finished();
  claim.resume_at = reader.resume_at();
  return claim;
}

}  // namespace hashjit::engine
