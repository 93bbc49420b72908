// Hashes many files across lanes and threads, and reports them in order.
#pragma once

#include <functional>
#include <hashjit/hashjit.hpp>
#include <span>
#include <string>

#include "cli/commands.hpp"

namespace hashjit::cli {

struct FileDigest {
  Digest digest;
  int error = 0;  // an errno value, where the file couldn't be read
};

struct FileReport {
  std::function<void(size_t index, const FileDigest&)> next;  // on the calling thread, in the names' order
  std::function<void()> pause;                                // the next file may take a while
};

// `hash` works on one thread. `-` is standard input. Only regular files are read
// ahead of their turn, so a pipe or a device sees what one reader going down the list would do.
void hash_files(const Hash& hash, const HashOptions& options, std::span<const std::string> names,
                const FileReport& report);

}  // namespace hashjit::cli
