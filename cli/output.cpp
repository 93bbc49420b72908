// Writes standard output and files, and lets no failure pass.
#include "cli/output.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "cli/text.hpp"

namespace hashjit::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), "can't write " + quoted_name(path));
}

bool write_to(const std::string& path, const char* mode, std::string_view content) {
  FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return false;
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

void print(std::string_view bytes, bool flush) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  if (flush) std::fflush(stdout);
  if (std::ferror(stdout) != 0) throw std::system_error(errno, std::generic_category(), "write error");
}

void require_writable(const std::string& path) {
  std::error_code ignored;
  if (path.empty()) fail(path, ENOENT);
  if (fs::is_directory(path, ignored)) fail(path, EISDIR);
  const fs::path place = fs::exists(path, ignored) ? fs::path(path) : fs::absolute(path).parent_path();
  if (access(place.c_str(), W_OK) != 0) fail(path, errno);
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) {
    if (!write_to(path, "w", content)) fail(path, errno);
    return;
  }
  const std::string target = fs::weakly_canonical(path);  // so that a link stays a link
  const std::string draft = target + "." + std::to_string(getpid()) + ".tmp";
  if (!write_to(draft, "wx", content) || std::rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    if (error != EEXIST) std::remove(draft.c_str());
    fail(path, error);
  }
}

}  // namespace hashjit::cli
