// Numbers and file names, as the command reads and prints them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hashjit::cli {

// Reads a count: 1000000, 1_000_000, 1e6 or 2^20. Throws std::invalid_argument that names `what`.
uint64_t parse_number(std::string_view what, std::string_view text, uint64_t least, uint64_t most);

// Reads a duration like 500ms or 1.5h, as seconds. Throws as `parse_number` does.
double parse_duration(std::string_view what, std::string_view text);

// 1,600,000
std::string with_commas(uint64_t number);

// 61.2 MH/s
std::string hash_rate(double per_second);

// A file name for a message, quoted where a shell would need that.
std::string quoted_name(std::string_view name);

bool is_utf8(std::string_view text);

}  // namespace hashjit::cli
