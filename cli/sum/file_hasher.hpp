// Hashes many files across lanes and threads, and reports them in order.
#pragma once

#include <functional>
#include <hashjit/hashjit.hpp>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/sum/algorithm.hpp"

namespace hashjit::cli {

// A file is read once for all of its hashes.
struct FileJob {
  std::string name;
  std::vector<const SizedHash*> hashes;
  bool walked = false;  // It was found in a folder, and not named by the user.
};

struct FileDigests {
  std::vector<Bytes> digests;  // one for each hash, or none for a file that failed or that a walk leaves out
  int error = 0;               // an errno value, where the file couldn't be read
};

// Each is called on the calling thread.
struct FileReport {
  std::function<void(size_t index, const FileDigests&)> next;  // in the jobs' order
  std::function<void()> pause;                                 // the next file may take a while
  std::function<void(uint64_t bytes)> advance;                 // so many more have been hashed
};

// `-` is standard input. Only regular files are read ahead of their turn, so a pipe or a device sees what one
// reader going down the list would do.
void hash_files(const HashOptions& options, std::span<const FileJob> jobs, const FileReport& report);

}  // namespace hashjit::cli
