// The system's part in replacing a file by a draft. Failures are as in file.hpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/command/file.hpp"

namespace hashjit::runtime {

// Opens a file that exists, if it can't be replaced without loss: a device, a pipe, or a file that this
// process already writes. Gives nothing for any other.
std::optional<FileHandle> open_in_place(const std::string& path, const FileStatus& status);

// The file to replace, so that a link stays a link. The caller has ruled out a loop.
std::string end_of_links(const std::string& path);

struct Obstacle {
  int error;  // an errno value
  std::string_view cause{};
};

// A rename can't be tried beforehand, so this looks for what would stop one.
std::optional<Obstacle> obstacle_to_replacing(const std::string& path);

// Lets those use the draft who may use the old file.
int copy_access(const std::string& old_path, FileHandle draft);

// The draft takes the target's place in one step.
int replace_file(const std::string& draft, const std::string& target);
void remove_file(const std::string& path);

}  // namespace hashjit::runtime
