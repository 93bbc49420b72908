// One file that `sum` hashes: how it is opened, and how it is hashed when no others run beside it.
#pragma once

#include <functional>
#include <hashjit/hashjit.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/descriptor.hpp"
#include "cli/sum/algorithm.hpp"

namespace hashjit::cli {

inline constexpr size_t piece_size = size_t{64} * 1024;

// A file is read once for all of its hashes.
struct FileJob {
  std::string name;
  std::vector<const SizedHash*> hashes;
  bool walked = false;  // found in a folder, and not named by the user
};

struct FileDigests {
  std::vector<Bytes> digests;  // one for each hash, or none for a file that failed or that a walk leaves out
  int error = 0;               // an errno value, where the file couldn't be read
};

// Every callback runs on the calling thread.
struct FileReport {
  std::function<void(size_t index, const FileDigests&)> next;  // in the jobs' order
  std::function<void()> pause;                                 // the next file may take a while
  std::function<void(uint64_t bytes)> advance;                 // so many more have been hashed
};

bool is_standard_output(const FileStatus& status);

// Null where a walk has found our own output, or what has stopped being a regular file since.
std::unique_ptr<Descriptor> open_job(const FileJob& job);

// A job has one stream for each of its hashes.
std::vector<Stream> start_streams(const FileJob& job);
FileDigests finish_streams(const FileJob& job, std::span<Stream> streams);

// Both read the file to its end, and of the report they call only `advance`. The first throws
// std::system_error, and gives no stream where `open_job` gives no file.
std::vector<Stream> absorb_alone(const HashOptions& options, const FileJob& job, const FileReport& report);
FileDigests hash_alone(const HashOptions& options, const FileJob& job, const FileReport& report);

}  // namespace hashjit::cli
