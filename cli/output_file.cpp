// Replaces a regular file by writing a draft in its folder and renaming that. Writes anything else in place.
#include "cli/output_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "cli/output.hpp"
#include "cli/text.hpp"
#include "runtime/command/replacing.hpp"

namespace hashjit::cli {
namespace {

// The draft's name is short, so that the target's may be as long as the file system allows.
std::string draft_beside(const std::string& target) {
  const std::string folder = target.substr(0, runtime::with_slashes(target).rfind('/') + 1);
  return fmt::format("{}.hashjit-{:08x}.tmp", folder, std::random_device()());
}

}  // namespace

// A new file beside the target, which is removed unless it takes the target's place.
class OutputFile::Draft {
 public:
  Draft(const OutputFile& output, runtime::Opening opening)
      : path(draft_beside(output.target_)), handle(runtime::open_file(path, opening)) {
    if (handle.file < 0) output.fail(errno, "can't make a file in its folder");
  }
  ~Draft() { runtime::remove_file(path); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  std::string path;
  Handle handle;
};

OutputFile::Handle::~Handle() {
  if (file >= 0) runtime::close_file(file);
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  const std::optional<runtime::FileStatus> status = runtime::status_of(path_);
  if (!status && (errno != ENOENT || path_.empty())) fail(errno);
  if (const auto file = status ? runtime::open_in_place(path_, *status) : std::nullopt) {
    if (*file < 0) fail(errno);
    in_place_.emplace(*file);
    return;
  }
  target_ = runtime::end_of_links(path_);
  if (const auto obstacle = status ? runtime::obstacle_to_replacing(target_) : std::nullopt)
    fail(obstacle->error, obstacle->cause);
  const Draft trial(*this, runtime::Opening::create_draft);
}

void OutputFile::write(std::string_view content) {
  if (in_place_) {
    print("", true);  // The file may be standard output, whose own text comes first.
    return write_and_close(*in_place_, content);
  }
  const bool exists = runtime::status_of(target_).has_value();
  Draft draft(*this, exists ? runtime::Opening::create_draft : runtime::Opening::create);
  if (exists && runtime::copy_access(target_, draft.handle.file) != 0) fail(errno, "can't keep its mode");
  write_and_close(draft.handle, content);
  if (runtime::replace_file(draft.path, target_) != 0) fail(errno);
}

void OutputFile::fail(int error, std::string_view cause) const {
  throw std::system_error(
      error, std::generic_category(),
      fmt::format("can't write {}{}{}", quoted_name(path_), cause.empty() ? "" : ": ", cause));
}

void OutputFile::write_and_close(Handle& handle, std::string_view content) const {
  while (!content.empty()) {
    const int64_t size = runtime::write_some(handle.file, content);
    if (size < 0) fail(errno);
    content.remove_prefix(size);
  }
  // Without a sync, a power failure after the rename could leave neither the old content nor the new.
  if (!in_place_ && runtime::sync_file(handle.file) != 0) fail(errno);
  if (runtime::close_file(std::exchange(handle.file, -1)) != 0) fail(errno);
}

}  // namespace hashjit::cli
