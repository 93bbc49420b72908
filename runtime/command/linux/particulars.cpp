// What the command does in Linux's own way.
#include "runtime/command/posix/particulars.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>

#include "runtime/command/process.hpp"

namespace hashjit::runtime {

const int passing_through = O_PATH | O_DIRECTORY;
const char* const descriptors_folder = "/proc/self/fd";

std::optional<int> descriptor_behind(const std::string& /*path*/) { return std::nullopt; }

std::vector<int> further_stop_signals() {
  std::vector<int> numbers = {SIGPWR, SIGIO, SIGSTKFLT};
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) numbers.push_back(number);
  return numbers;
}

std::optional<Obstacle> obstacle_in_attributes(const std::string& path) {
  // Only newer C libraries name these, as STATX_ATTR_APPEND and STATX_ATTR_MOUNT_ROOT.
  constexpr uint64_t append_only = 0x20, mount_root = 0x2000;
  struct statx file{};
  if (statx(AT_FDCWD, path.c_str(), 0, 0, &file) != 0) return Obstacle{errno};
  if ((file.stx_attributes & mount_root) != 0) return Obstacle{EBUSY, "a mounted file can't be replaced"};
  if ((file.stx_attributes & append_only) != 0) return Obstacle{EPERM, "it can only be appended to"};
  return std::nullopt;
}

int sync_file(FileHandle file) { return fdatasync(file); }

std::string path_of(FileHandle file) {
  std::error_code ignored;
  return std::filesystem::canonical(descriptors_folder + ("/" + std::to_string(file)), ignored);
}

std::filesystem::path command_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

void widen_output_pipe(int bytes) { fcntl(STDOUT_FILENO, F_SETPIPE_SZ, bytes); }

}  // namespace hashjit::runtime
