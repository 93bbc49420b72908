// Replaces a regular file by writing a draft in its folder and renaming that. Writes anything else in place.
#include "cli/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <optional>
#include <random>
#include <system_error>

#include "cli/output.hpp"
#include "cli/text.hpp"

namespace hashjit::cli {
namespace {

namespace fs = std::filesystem;

// Finds the descriptor behind a name such as /dev/stdout. To replace that file would lose what else is in it.
std::optional<int> descriptor_that_writes(const struct stat& file) {
  const auto writes = [&](int descriptor) {
    struct stat status{};
    return fstat(descriptor, &status) == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
  };
  if (writes(STDOUT_FILENO)) return STDOUT_FILENO;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
    if (const int descriptor = std::stoi(entry.filename()); writes(descriptor)) return descriptor;
  }
  return std::nullopt;
}

// A link stays a link, even where its file doesn't exist yet. The caller has ruled out a loop.
fs::path end_of_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// Only root can give a file away. Where the group can't be kept either, ours must not get that group's
// rights.
bool copy_access(const struct stat& old, int descriptor) {
  const bool same_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  const mode_t beyond_others = S_IRWXG & ~((old.st_mode & S_IRWXO) << 3);
  return fchmod(descriptor, old.st_mode & ALLPERMS & ~(same_group ? 0 : beyond_others)) == 0;
}

}  // namespace

// A new file beside the target, which is removed unless it takes the target's place. The draft's name is
// short, so that the target's may be as long as the file system allows.
class OutputFile::Draft {
 public:
  Draft(const OutputFile& output, mode_t mode)
      : path(output.target_.parent_path() / fmt::format(".hashjit-{:08x}.tmp", std::random_device()())),
        file(output.adopt(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode),
                          ": can't make a file in its folder")) {}
  ~Draft() { unlink(path.c_str()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  fs::path path;
  Handle file;
};

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) fail(errno);
  if (const auto descriptor = exists ? descriptor_that_writes(status) : std::nullopt) {
    in_place_ = adopt(fcntl(*descriptor, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(status.st_mode)) {
    in_place_ = adopt(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    target_ = end_of_links(path_);
    if (exists) require_replaceable();
    const Draft trial(*this, S_IRUSR | S_IWUSR);
  }
}

void OutputFile::write(std::string_view content) {
  if (in_place_) {
    print("", true);  // The file may be standard output, whose own text comes first.
    return write_and_close(std::move(in_place_), content);
  }
  struct stat old{};
  const bool exists = stat(target_.c_str(), &old) == 0;
  Draft draft(*this, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (exists && !copy_access(old, fileno(draft.file.get()))) fail(errno, ": can't keep its mode");
  write_and_close(std::move(draft.file), content);
  if (std::rename(draft.path.c_str(), target_.c_str()) != 0) fail(errno);
}

void OutputFile::fail(int error, std::string_view step) const {
  throw std::system_error(error, std::generic_category(),
                          fmt::format("can't write {}{}", quoted_name(path_), step));
}

OutputFile::Handle OutputFile::adopt(int descriptor, std::string_view step) const {
  Handle file(descriptor < 0 ? nullptr : fdopen(descriptor, "w"));
  if (!file) fail(errno, step);
  return file;
}

void OutputFile::write_and_close(Handle file, std::string_view content) const {
  if (std::fwrite(content.data(), 1, content.size(), file.get()) != content.size()) fail(errno);
  // Without a sync, a power failure after the rename could leave neither the old content nor the new.
  if (!target_.empty() && (std::fflush(file.get()) != 0 || fdatasync(fileno(file.get())) != 0)) fail(errno);
  if (std::fclose(file.release()) != 0) fail(errno);
}

// A rename can't be tried beforehand, so we look for what would stop one.
void OutputFile::require_replaceable() const {
  struct statx file{};
  struct stat folder{};
  if (access(target_.c_str(), W_OK) != 0 || statx(AT_FDCWD, target_.c_str(), 0, STATX_UID, &file) != 0 ||
      stat((target_.parent_path() / ".").c_str(), &folder) != 0) {
    fail(errno);
  }
  if ((file.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0) fail(EBUSY, ": a mounted file can't be replaced");
  if ((file.stx_attributes & STATX_ATTR_APPEND) != 0) fail(EPERM, ": it can only be appended to");
  const uid_t user = geteuid();
  if ((folder.st_mode & S_ISVTX) != 0 && user != 0 && user != file.stx_uid && user != folder.st_uid)
    fail(EPERM, ": in this folder, only its owner can replace it");
}

}  // namespace hashjit::cli
