// Lists the folders of a tree, however deep it is.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/command/file.hpp"

namespace hashjit::runtime {

bool is_folder(const std::string& path);

struct EntryReport {
  std::function<bool(std::string_view name)> wants;  // is asked first, since a kind may cost a system call
  std::function<void(std::string_view name, FileKind kind)> take;  // A link's kind is `other`.
};

// A walk starts in its root, and tells the lister of each step down and up.
class FolderLister {
 public:
  static std::unique_ptr<FolderLister> make();
  virtual ~FolderLister() = default;

  virtual void enter(const std::string& /*path*/) {}
  virtual void leave(const std::string& /*path*/) {}

  // Reports the entries of the folder that the walk is in, with `.` and `..`, in any order. Only the root may
  // be a link. Returns an errno value, or 0.
  virtual int list(const std::string& path, const EntryReport& report) = 0;
};

}  // namespace hashjit::runtime
