// What the command does in macOS's own way.
#include "runtime/command/posix/particulars.hpp"

#include <fcntl.h>
#include <mach-o/dyld.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>

#include "runtime/command/process.hpp"

namespace hashjit::runtime {

const int passing_through = O_RDONLY | O_DIRECTORY;
const char* const descriptors_folder = "/dev/fd";

// The files of /dev/fd give that folder's device, and not that of the open file. /dev/stdin is a link to one.
std::optional<int> descriptor_behind(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path link = std::filesystem::read_symlink(path, ignored);
  const std::filesystem::path name = std::filesystem::path(path).parent_path() / link;
  const std::string named = link.empty() ? path : name.lexically_normal().string();
  int descriptor = -1;
  return std::sscanf(named.c_str(), "/dev/fd/%d", &descriptor) == 1 ? std::optional(descriptor)
                                                                    : std::nullopt;
}

std::vector<int> further_stop_signals() { return {}; }

std::optional<Obstacle> obstacle_in_attributes(const std::string& path) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0) return Obstacle{errno};
  if ((file.st_flags & (UF_APPEND | SF_APPEND)) != 0) return Obstacle{EPERM, "it can only be appended to"};
  return std::nullopt;
}

// fsync leaves the bytes in the drive's cache, but some file systems offer nothing better.
int sync_file(FileHandle file) { return fcntl(file, F_FULLFSYNC) != -1 ? 0 : fsync(file); }

std::string path_of(FileHandle file) {
  std::array<char, PATH_MAX> path{};
  return fcntl(file, F_GETPATH, path.data()) != -1 ? path.data() : "";
}

std::filesystem::path command_path() {
  std::array<char, PATH_MAX> path{};
  uint32_t size = path.size();
  if (_NSGetExecutablePath(path.data(), &size) != 0) return {};
  std::error_code ignored;
  return std::filesystem::canonical(path.data(), ignored);
}

// A pipe's size can't be set.
void widen_output_pipe(int /*bytes*/) {}

}  // namespace hashjit::runtime
