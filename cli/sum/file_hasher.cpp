// Each thread keeps a few files in slots. In one step it hashes a piece of each, side by side. A slot reads
// many pieces in one turn, so that a disk seldom has to seek between files. Steps stay short all the same, so
// that small files pass through the other lanes meanwhile. Files are read and never mapped, so one that
// shrinks simply ends early.
#include "cli/sum/file_hasher.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "cli/input.hpp"

namespace hashjit::cli {
namespace {

// A turn holds a 1 MiB file and finds its end. The odd size keeps the lanes in different cache sets.
constexpr size_t turn_size = (size_t{1024} * 1024) + 128;
constexpr size_t most_slots_in_all = 256;  // Each has a buffer for one turn, so this bounds the memory.
constexpr size_t usual_slots = 24;         // a multiple of every usual lane count but 16
constexpr size_t most_slots = 64;          // no kernel has more lanes

// Our own output may not be read ahead, since it grows as we go. Nor may a long path, since opening it takes
// a second descriptor.
bool may_read_ahead(const FileJob& job) {
  if (job.walked) return job.name.size() < runtime::long_path_size;
  if (job.name == "-") return false;
  const std::optional<FileStatus> status = runtime::status_of(job.name);
  return status && status->kind == FileKind::regular && !is_standard_output(*status);
}

// What the threads share: the next file to take, and the results that wait for their turn.
class FileQueue {
 public:
  struct Entry {
    bool ready = false;
    std::optional<FileDigests> result;  // none for a file that must be read in its turn
  };

  explicit FileQueue(std::span<const FileJob> jobs) : jobs_(jobs), entries_(jobs.size()) {}

  [[nodiscard]] const FileJob& job(size_t index) const { return jobs_[index]; }

  // The next file that may be read ahead.
  std::optional<size_t> take() {
    for (size_t index = 0; (index = next_++) < jobs_.size();) {
      if (may_read_ahead(jobs_[index])) return index;
      post(index, std::nullopt);
    }
    return std::nullopt;
  }

  void post(size_t index, std::optional<FileDigests> result) {
    const std::lock_guard lock(mutex_);
    entries_[index] = {true, std::move(result)};
    changed_.notify_one();
  }

  void fail(std::exception_ptr failure) {
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    changed_.notify_one();
  }

  void add_bytes(uint64_t bytes) { bytes_ += bytes; }
  uint64_t take_bytes() { return bytes_.exchange(0); }

  // A wait is short, so that progress goes on showing. A ready entry is handed over only once.
  Entry look(size_t index, bool wait) {
    std::unique_lock lock(mutex_);
    if (wait)
      changed_.wait_for(lock, std::chrono::milliseconds(100),
                        [&] { return entries_[index].ready || failure_; });
    if (failure_) std::rethrow_exception(failure_);
    return std::exchange(entries_[index], {});
  }

 private:
  std::span<const FileJob> jobs_;
  std::atomic<size_t> next_ = 0;
  std::atomic<uint64_t> bytes_ = 0;  // hashed, and not yet reported
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Entry> entries_;
  std::exception_ptr failure_;
};

// One thread's slots.
class Reader {
 public:
  Reader(FileQueue& file_queue, size_t slots)
      : file_queue_(file_queue), buffer_(std::make_unique_for_overwrite<char[]>(slots * turn_size)) {
    for (size_t i = 0; i < slots; ++i)
      slots_.push_back({{}, {&buffer_[i * turn_size], turn_size}, {}, nullptr, {}});
  }

  // False where nothing is left to do.
  bool step() {
    std::map<const SizedHash*, Lanes> lanes_by_hash;
    uint64_t bytes = 0;
    for (Slot& slot : slots_) {
      if (slot.unhashed.empty() && !fill(slot)) continue;
      // The last piece of a turn takes the odd bytes with it.
      const size_t size = slot.unhashed.size() < 2 * piece_size ? slot.unhashed.size() : piece_size;
      for (size_t i = 0; i < slot.streams.size(); ++i) {
        Lanes& lanes = lanes_by_hash[file_queue_.job(*slot.index).hashes[i]];
        lanes.streams.push_back(&slot.streams[i]);
        lanes.pieces.emplace_back(slot.unhashed.data(), size);
      }
      slot.unhashed = slot.unhashed.subspan(size);
      bytes += size;
    }
    for (const auto& [hash, lanes] : lanes_by_hash) Stream::update_many(lanes.streams, lanes.pieces);
    file_queue_.add_bytes(bytes);
    for (Slot& slot : slots_) {
      if (slot.index && !slot.input && slot.unhashed.empty())
        conclude(slot, finish_streams(file_queue_.job(*slot.index), slot.streams));
    }
    return !lanes_by_hash.empty();
  }

 private:
  // What one hash takes side by side in a step.
  struct Lanes {
    std::vector<Stream*> streams;
    std::vector<View> pieces;
  };

  struct Slot {
    std::vector<Stream> streams;  // one for each of the file's hashes
    std::span<char> buffer;
    std::span<char> unhashed;           // the part of the buffer that waits for its step
    std::unique_ptr<Descriptor> input;  // closed as soon as it ends
    std::optional<size_t> index;
  };

  // Reads the next turn of the slot's file, or the first of a new one. False where no file is left.
  bool fill(Slot& slot) {
    while (slot.index || (slot.index = file_queue_.take())) {
      try {
        if (!slot.input) {
          const FileJob& job = file_queue_.job(*slot.index);
          slot.input = open_job(job);
          if (!slot.input) {
            conclude(slot, {});
            continue;
          }
          slot.streams = start_streams(job);
        }
        slot.unhashed = slot.buffer.first(slot.input->fill(slot.buffer));
        if (slot.unhashed.size() < slot.buffer.size()) slot.input.reset();
        return true;
      } catch (const std::system_error& error) {
        slot.input.reset();
        conclude(slot, {{}, error.code().value()});
      }
    }
    return false;
  }

  void conclude(Slot& slot, FileDigests result) {
    file_queue_.post(*std::exchange(slot.index, {}), std::move(result));
  }

  FileQueue& file_queue_;
  std::unique_ptr<char[]> buffer_;
  std::vector<Slot> slots_;
};

}  // namespace

void hash_files(const HashOptions& options, std::span<const FileJob> jobs, const FileReport& report) {
  // Counting the cores reads several files, which would show in the time of one small sum.
  size_t readers =
      jobs.size() < 2 ? 1 : std::min<size_t>({jobs.size(), thread_count(options), most_slots_in_all});
  size_t slots = std::min({options.lanes != 0 ? options.lanes : usual_slots, most_slots,
                           most_slots_in_all / readers, (jobs.size() + readers - 1) / readers});
  // Descriptors are kept back for the files that are read in their turn.
  constexpr size_t kept_descriptors = 2;
  const size_t files = jobs.size() < 2 ? 0 : runtime::spare_handles((readers * slots) + kept_descriptors);
  if (files < kept_descriptors + 2) {
    for (size_t index = 0; index < jobs.size(); ++index) {
      report.next(index, hash_alone(options, jobs[index], report));
      report.pause();
    }
    return;
  }

  readers = std::min(readers, files - kept_descriptors);
  slots = std::min(slots, (files - kept_descriptors) / readers);
  FileQueue file_queue(jobs);
  Reader reader(file_queue, slots);
  const auto help = [&](const std::stop_token& stop, Reader own) {
    try {
      while (!stop.stop_requested() && own.step()) continue;
    } catch (...) {
      file_queue.fail(std::current_exception());
    }
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < readers) helpers.emplace_back(help, Reader(file_queue, slots));
  } catch (const std::system_error&) {
    // No further thread can start, so those that we have do the work.
  } catch (const std::bad_alloc&) {
    // A further thread's buffers don't fit in memory, so the threads that we have do the work.
  }

  for (size_t index = 0; index < jobs.size(); ++index) {
    FileQueue::Entry entry = file_queue.look(index, false);
    while (!entry.ready) {
      report.pause();
      entry = file_queue.look(index, !reader.step());
      report.advance(file_queue.take_bytes());
    }
    if (!entry.result) report.pause();
    report.next(index, entry.result ? *entry.result : hash_alone(options, jobs[index], report));
  }
  report.pause();
}

}  // namespace hashjit::cli
