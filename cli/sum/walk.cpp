// Walks a tree in order, in bounded memory. A folder is read whole and closed before any of its entries is
// visited, and the way back up is a vector, so depth costs neither descriptors nor stack. A folder with too
// many entries to hold is read several times: each pass keeps the first names after those already visited.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/descriptor.hpp"
#include "cli/sum/names.hpp"
#include "cli/text.hpp"

namespace hashjit::cli {
namespace {

constexpr size_t most_folder_entries = size_t{128} * 1024;

struct FolderEntry {
  std::string name;
  bool is_folder = false;
};

// A folder that the walk is in.
struct Visit {
  size_t path_size;
  std::vector<FolderEntry> waiting;  // The next one is at the back.
  std::string last_listed;           // The next pass takes the names after this one.
  bool needs_pass = true;
  uint64_t left_out = 0;
};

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
    hold(open_folder(path, O_PATH | O_NOFOLLOW), path.size());
    marks_.push_back({path.size(), identity()});
  }

  // Moves a stride up from `path`.
  void ascend(const std::string& path) {
    marks_.pop_back();
    if (marks_.empty()) return hold(-1, 0);
    const Mark& mark = marks_.back();
    std::string way_up;
    for (size_t level = 0; level < stride; ++level) way_up += "../";
    hold(open_long_path(way_up, O_PATH, descriptor_), mark.path_size);
    // The way up leads elsewhere if a folder has been moved, and nowhere if one can't be searched.
    if (descriptor_ < 0 || identity() != mark.identity)
      hold(open_long_path(path.substr(0, mark.path_size), O_PATH | O_NOFOLLOW), mark.path_size);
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
int entry_type(DIR* folder, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type;
  struct stat status{};
  if (fstatat(dirfd(folder), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) return DT_REG;
  return IFTODT(status.st_mode);
}

// Makes one pass over a folder. Returns an errno value, or 0. What was listed before a failure is kept.
int list_folder(const Foothold& foothold, const std::string& path, bool may_be_link, Visit& visit) {
  visit.needs_pass = false;
  const int descriptor = foothold.open_folder(path, O_RDONLY | (may_be_link ? 0 : O_NOFOLLOW));
  if (descriptor < 0) return errno;
  const auto close_folder = [](DIR* open) { closedir(open); };
  const std::unique_ptr<DIR, decltype(close_folder)> folder(fdopendir(descriptor));
  if (!folder) {
    const int cause = errno;
    close(descriptor);
    return cause;
  }

  const bool is_first_pass = visit.last_listed.empty();
  std::vector<FolderEntry>& kept = visit.waiting;
  std::string first_put_off;  // the first of the names that a later pass takes
  const auto next_entry = [&] {
    errno = 0;
    return readdir(folder.get());
  };
  while (const dirent* entry = next_entry()) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || name <= visit.last_listed) continue;
    const bool is_put_off = visit.needs_pass && name >= first_put_off;
    if (is_put_off && !is_first_pass) continue;
    const int type = entry_type(folder.get(), *entry);
    const bool is_wanted = type == DT_REG || type == DT_DIR;
    if (!is_wanted && is_first_pass) ++visit.left_out;
    if (!is_wanted || is_put_off) continue;
    kept.push_back({std::string(name), type == DT_DIR});
    if (kept.size() == most_folder_entries) {
      const auto cut = kept.end() - (most_folder_entries / 4);
      std::ranges::nth_element(kept, cut, {}, &FolderEntry::name);
      first_put_off = cut->name;
      kept.erase(cut, kept.end());
      visit.needs_pass = true;
    }
  }
  const int cause = errno;
  std::ranges::sort(kept, std::greater(), &FolderEntry::name);
  if (!kept.empty()) visit.last_listed = kept.front().name;
  return cause;
}

bool is_folder(const std::string& path) {
  const int descriptor = open_long_path(path, O_PATH | O_DIRECTORY);
  if (descriptor >= 0) close(descriptor);
  return descriptor >= 0;
}

}  // namespace

std::optional<uint64_t> walk_folder(const std::string& root, const NameReport& report) {
  if (!is_folder(root)) return std::nullopt;
  std::string path = root;
  std::vector<Visit> visits = {{path.size(), {}, {}}};
  Foothold foothold;
  const auto is_at_stride = [&] { return visits.size() % Foothold::stride == 0; };
  uint64_t left_out = 0;
  while (!visits.empty()) {
    Visit& visit = visits.back();
    path.resize(visit.path_size);
    if (!visit.waiting.empty()) {
      const FolderEntry entry = std::move(visit.waiting.back());
      visit.waiting.pop_back();
      if (!path.ends_with('/')) path += '/';
      path += entry.name;
      if (entry.is_folder) {
        visits.push_back({path.size(), {}, {}});
        if (is_at_stride()) foothold.descend(path);
      } else {
        report.next(path);
      }
    } else if (!visit.needs_pass) {
      left_out += visit.left_out;
      if (is_at_stride()) foothold.ascend(path);
      visits.pop_back();
    } else if (const int cause = list_folder(foothold, path, visits.size() == 1, visit); cause != 0) {
      report.fault(quoted_name(path) + ": " + std::strerror(cause));
    }
  }
  return left_out;
}

}  // namespace hashjit::cli
