// What the files of this folder share, and what each POSIX system adds to them in its own folder.
#pragma once

#include <fcntl.h>

#include <optional>
#include <string>
#include <vector>

#include "runtime/command/replacing.hpp"

namespace hashjit::runtime {

// As openat(2), but the path may be longer than PATH_MAX.
int open_long_path(const std::string& path, int flags, int base = AT_FDCWD, mode_t mode = 0);

// The flags that open a folder only to reach what lies below it.
extern const int passing_through;
// The folder that lists this process's descriptors.
extern const char* const descriptors_folder;

// The descriptor that a name such as /dev/stdin stands for, where `stat` would describe the name instead.
std::optional<int> descriptor_behind(const std::string& path);

// The signals beyond POSIX's own that end a process, unless it catches them.
std::vector<int> further_stop_signals();

// What stops a rename over this file, beside modes and owners.
std::optional<Obstacle> obstacle_in_attributes(const std::string& path);

}  // namespace hashjit::runtime
