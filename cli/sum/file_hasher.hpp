// Hashes many files across lanes and threads, and reports them in order.
#pragma once

#include <span>

#include "cli/sum/file_job.hpp"

namespace hashjit::cli {

// `-` is standard input. Only regular files are read ahead of their turn, so a pipe or a device sees what one
// reader going down the list would do.
void hash_files(const HashOptions& options, std::span<const FileJob> jobs, const FileReport& report);

}  // namespace hashjit::cli
