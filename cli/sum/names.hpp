// Where `sum` gets names other than its operands: from folders, and from --files0-from.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace hashjit::cli {

struct NameReport {
  std::function<void(const std::string& name)> next;
  std::function<void(const std::string& message)> fault;  // after which further names may come
};

// Reports the regular files under `root`, depth first, and each folder's entries in the byte order of their
// names. Only `root` itself may be a link. Returns how many links and special files were left out, or nothing
// where `root` is no folder.
std::optional<uint64_t> walk_folder(const std::string& root, const NameReport& report);

// Reports the names in a file, or in standard input for `-`. Each ends in a zero byte, but the last needn't.
// `pause` is called before each further read, which may have to wait.
void read_names(const std::string& path, const NameReport& report, const std::function<void()>& pause);

}  // namespace hashjit::cli
