// Standard output, and files that are written whole or not at all. Failures throw std::system_error.
#pragma once

#include <string>
#include <string_view>

namespace hashjit::cli {

void print(std::string_view bytes, bool flush = false);

// To be asked before long work. It leaves nothing behind.
void require_writable(const std::string& path);

// A regular file is replaced by a rename. A device or a pipe is written in place.
void write_file(const std::string& path, std::string_view content);

}  // namespace hashjit::cli
