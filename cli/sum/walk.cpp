// Walks a tree in order, in bounded memory. A folder is read whole and closed before any of its entries is
// visited, and the way back up is a vector, so depth costs neither descriptors nor stack. A folder with too
// many entries to hold is read several times: each pass keeps the first names after those already visited.

#include <algorithm>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/descriptor.hpp"
#include "cli/sum/names.hpp"
#include "cli/text.hpp"
#include "runtime/command/folders.hpp"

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

// Makes one pass over a folder. Returns an errno value, or 0. What was listed before a failure is kept.
int list_folder(runtime::FolderLister& lister, const std::string& path, Visit& visit) {
  visit.needs_pass = false;
  const bool is_first_pass = visit.last_listed.empty();
  std::vector<FolderEntry>& kept = visit.waiting;
  std::string first_put_off;  // the first of the names that a later pass takes
  const auto is_put_off = [&](std::string_view name) { return visit.needs_pass && name >= first_put_off; };
  const auto wants = [&](std::string_view name) {
    return name != "." && name != ".." && name > visit.last_listed && (is_first_pass || !is_put_off(name));
  };
  const auto take = [&](std::string_view name, FileKind kind) {
    const bool is_wanted = kind == FileKind::regular || kind == FileKind::folder;
    if (!is_wanted && is_first_pass) ++visit.left_out;
    if (!is_wanted || is_put_off(name)) return;
    kept.push_back({std::string(name), kind == FileKind::folder});
    if (kept.size() == most_folder_entries) {
      const auto cut = kept.end() - (most_folder_entries / 4);
      std::ranges::nth_element(kept, cut, {}, &FolderEntry::name);
      first_put_off = cut->name;
      kept.erase(cut, kept.end());
      visit.needs_pass = true;
    }
  };
  const int cause = lister.list(path, {wants, take});
  std::ranges::sort(kept, std::greater(), &FolderEntry::name);
  if (!kept.empty()) visit.last_listed = kept.front().name;
  return cause;
}

}  // namespace

std::optional<uint64_t> walk_folder(const std::string& root, const NameReport& report) {
  if (!runtime::is_folder(root)) return std::nullopt;
  std::string path = root;
  std::vector<Visit> visits = {{path.size(), {}, {}}};
  const auto lister = runtime::FolderLister::make();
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
        lister->enter(path);
      } else {
        report.next(path);
      }
    } else if (!visit.needs_pass) {
      left_out += visit.left_out;
      lister->leave(path);
      visits.pop_back();
    } else if (const int cause = list_folder(*lister, path, visit); cause != 0) {
      report.fault(quoted_name(path) + ": " + std::strerror(cause));
    }
  }
  return left_out;
}

}  // namespace hashjit::cli
