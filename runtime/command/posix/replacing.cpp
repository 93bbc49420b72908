// Replaces a file by rename(2), and keeps its owner and mode.
#include "runtime/command/replacing.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "runtime/command/posix/particulars.hpp"

namespace hashjit::runtime {
namespace {

// Finds the descriptor behind a name such as /dev/stdout.
std::optional<int> descriptor_that_writes(const FileStatus& file) {
  const auto writes = [&](int descriptor) {
    const std::optional<FileStatus> status = status_of(descriptor);
    return status && status->is_same_file(file) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
  };
  if (writes(STDOUT_FILENO)) return STDOUT_FILENO;
  std::error_code ignored;
  for (const std::filesystem::path& entry :
       std::filesystem::directory_iterator(descriptors_folder, ignored)) {
    if (const int descriptor = std::stoi(entry.filename()); writes(descriptor)) return descriptor;
  }
  return std::nullopt;
}

}  // namespace

std::optional<FileHandle> open_in_place(const std::string& path, const FileStatus& status) {
  if (const auto descriptor = descriptor_that_writes(status)) return fcntl(*descriptor, F_DUPFD_CLOEXEC, 0);
  if (status.kind == FileKind::regular) return std::nullopt;
  return open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
}

// A link's file needn't exist yet.
std::string end_of_links(const std::string& path) {
  std::filesystem::path end = path;
  while (std::filesystem::is_symlink(end)) end = end.parent_path() / std::filesystem::read_symlink(end);
  return end;
}

std::optional<Obstacle> obstacle_to_replacing(const std::string& path) {
  struct stat file{}, folder{};
  if (access(path.c_str(), W_OK) != 0 || stat(path.c_str(), &file) != 0 ||
      stat((std::filesystem::path(path).parent_path() / ".").c_str(), &folder) != 0) {
    return Obstacle{errno};
  }
  if (const auto obstacle = obstacle_in_attributes(path)) return obstacle;
  const uid_t user = geteuid();
  if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.st_uid && user != folder.st_uid)
    return Obstacle{EPERM, "in this folder, only its owner can replace it"};
  return std::nullopt;
}

// Only root can give a file away. Where the group can't be kept either, ours must not get that group's
// rights.
int copy_access(const std::string& old_path, FileHandle draft) {
  struct stat old{};
  if (stat(old_path.c_str(), &old) != 0) return -1;
  const bool same_group =
      fchown(draft, old.st_uid, old.st_gid) == 0 || fchown(draft, static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t beyond_others = S_IRWXG & ~((old.st_mode & S_IRWXO) << 3);
  return fchmod(draft, old.st_mode & 07777 & ~(same_group ? 0 : beyond_others));
}

int replace_file(const std::string& draft, const std::string& target) {
  return std::rename(draft.c_str(), target.c_str());
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

}  // namespace hashjit::runtime
