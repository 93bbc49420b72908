// Lists folders through descriptors, so that a path may have any length.
#include "runtime/command/folders.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>
#include <vector>

#include "runtime/command/posix/particulars.hpp"

namespace hashjit::runtime {
namespace {

// One open folder on the way down a deep tree. Folders are opened from there, since a path from the root
// would make each cost as much as its depth.
class Foothold {
 public:
  static constexpr size_t stride = 32;  // in levels

  Foothold() = default;
  ~Foothold() { hold(-1, 0); }
  Foothold(const Foothold&) = delete;
  Foothold& operator=(const Foothold&) = delete;

  // `path` is the whole path of the folder that is held, or of one below it.
  [[nodiscard]] int open_folder(const std::string& path, int flags) const {
    if (descriptor_ < 0) return open_long_path(path, flags | O_DIRECTORY);
    return open_long_path("." + path.substr(path_size_), flags | O_DIRECTORY, descriptor_);
  }

  // Moves a stride down, to `path`.
  void descend(const std::string& path) {
    hold(open_folder(path, passing_through | O_NOFOLLOW), path.size());
    marks_.push_back({path.size(), identity()});
  }

  // Moves a stride up from `path`.
  void ascend(const std::string& path) {
    marks_.pop_back();
    if (marks_.empty()) return hold(-1, 0);
    const Mark& mark = marks_.back();
    std::string way_up;
    for (size_t level = 0; level < stride; ++level) way_up += "../";
    hold(open_long_path(way_up, passing_through, descriptor_), mark.path_size);
    // The way up leads elsewhere if a folder has been moved, and nowhere if one can't be searched.
    if (descriptor_ < 0 || identity() != mark.identity)
      hold(open_long_path(path.substr(0, mark.path_size), passing_through | O_NOFOLLOW), mark.path_size);
  }

 private:
  using Identity = std::pair<dev_t, ino_t>;
  struct Mark {
    size_t path_size;
    Identity identity;
  };

  void hold(int descriptor, size_t path_size) {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ = descriptor;
    path_size_ = path_size;
  }

  [[nodiscard]] Identity identity() const {
    struct stat status{};
    if (descriptor_ >= 0) fstat(descriptor_, &status);
    return {status.st_dev, status.st_ino};
  }

  int descriptor_ = -1;  // With none, whole paths are opened.
  size_t path_size_ = 0;
  std::vector<Mark> marks_;  // one for each stride down
};

// Some file systems don't tell an entry's type. One that can't be examined passes for a file, so that opening
// it reports the cause.
FileKind kind_of_entry(DIR* folder, const dirent& entry) {
  int type = entry.d_type;
  if (struct stat status{}; type == DT_UNKNOWN) {
    const bool is_known = fstatat(dirfd(folder), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    type = is_known ? IFTODT(status.st_mode) : int{DT_REG};
  }
  if (type == DT_REG) return FileKind::regular;
  return type == DT_DIR ? FileKind::folder : FileKind::other;
}

class FootholdLister final : public FolderLister {
 public:
  void enter(const std::string& path) override {
    if (++depth_ % Foothold::stride == 0) foothold_.descend(path);
  }

  void leave(const std::string& path) override {
    if (depth_-- % Foothold::stride == 0) foothold_.ascend(path);
  }

  int list(const std::string& path, const EntryReport& report) override {
    const int descriptor = foothold_.open_folder(path, O_RDONLY | (depth_ == 1 ? 0 : O_NOFOLLOW));
    if (descriptor < 0) return errno;
    const auto close_folder = [](DIR* open) { closedir(open); };
    const std::unique_ptr<DIR, decltype(close_folder)> folder(fdopendir(descriptor));
    if (!folder) {
      const int cause = errno;
      close(descriptor);
      return cause;
    }
    for (;;) {
      errno = 0;
      const dirent* entry = readdir(folder.get());
      if (entry == nullptr) return errno;
      const std::string_view name = entry->d_name;
      if (report.wants(name)) report.take(name, kind_of_entry(folder.get(), *entry));
    }
  }

 private:
  Foothold foothold_;
  size_t depth_ = 1;
};

}  // namespace

bool is_folder(const std::string& path) {
  const int descriptor = open_long_path(path, passing_through);
  if (descriptor >= 0) close(descriptor);
  return descriptor >= 0;
}

std::unique_ptr<FolderLister> FolderLister::make() { return std::make_unique<FootholdLister>(); }

}  // namespace hashjit::runtime
