// Hex, numbers and file names, as the command reads and prints them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hashjit::cli {

// Reads hex as people paste it: its groups may have `0x` before them, and spaces or colons between them.
// Throws std::invalid_argument that names `what`, also where `size` is given and isn't met.
std::vector<uint8_t> parse_hex(std::string_view what, std::string_view text, std::optional<size_t> size = {});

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

}  // namespace hashjit::cli
