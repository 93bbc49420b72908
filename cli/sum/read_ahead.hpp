// Reads a file ahead on a thread of its own. Nobody waits for that thread, which may get no core: a piece
// that isn't ready when it is wanted is read there and then.
#pragma once

#include <array>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "cli/descriptor.hpp"

namespace hashjit::cli {

class ReadAhead {
 public:
  // Starts at the file's position. The file must be able to seek.
  ReadAhead(Descriptor& file, size_t piece_size);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  // The piece lasts until the next call. A short one is the last, and leaves the file's position behind it.
  std::span<const char> next();

 private:
  struct Piece {
    std::vector<char> bytes;
    uint64_t end = 0;  // where it ends in the file, once all of it is read
  };
  void read_ahead();

  Descriptor& file_;
  std::vector<char> own_;  // for a piece that wasn't ready
  std::array<Piece, 3> ahead_;
  uint64_t given_;  // where the last piece that `next` gave ends
  std::mutex mutex_;
  bool is_stopped_ = false;  // A wait on a stop token can miss its waking in mingw's GCC 12.
  std::condition_variable piece_given_;
  std::jthread reader_;
};

}  // namespace hashjit::cli
