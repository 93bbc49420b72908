// Reads files without leaking a handle to a program that another thread starts.
#include "runtime/files.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "runtime/windows/utf16.hpp"

namespace hashjit::runtime {

std::optional<std::string> read_file(const std::string& path, size_t most_size) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(_wfopen(to_utf16(path).c_str(), L"rbN"), std::fclose);
  if (!file && errno == ENOENT) return std::nullopt;
  struct _stat64 status = {};
  if (!file || _fstat64(_fileno(file.get()), &status) != 0) throw UnreadableFile(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) throw UnreadableFile("it is no regular file");
  std::string text(std::min(static_cast<size_t>(status.st_size), most_size), '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw UnreadableFile(std::strerror(errno));
  return text;
}

}  // namespace hashjit::runtime
