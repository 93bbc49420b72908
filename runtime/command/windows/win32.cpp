#include "runtime/command/windows/win32.hpp"

#include <cerrno>
#include <system_error>

namespace hashjit::runtime {

std::wstring wide_path(const std::string& path) {
  std::wstring wide = to_utf16(path);
  // The limit is on the full path. A prefix lifts it, but only from a path that is full already.
  std::wstring full(GetFullPathNameW(wide.c_str(), 0, nullptr, nullptr), L'\0');
  if (full.size() <= MAX_PATH) return wide;
  full.resize(GetFullPathNameW(wide.c_str(), full.size(), full.data(), nullptr));
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

int errno_for(DWORD error) {
  switch (error) {
    case ERROR_INVALID_NAME:  // as for a wildcard that matched nothing
    case ERROR_PATH_NOT_FOUND: return ENOENT;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED: return EPIPE;
    case ERROR_LOCK_VIOLATION:
    case ERROR_SHARING_VIOLATION: return EBUSY;
    case ERROR_INVALID_HANDLE: return EBADF;
    default: break;
  }
  // The C library has no words for the numbers after EILSEQ.
  const std::error_condition cause = std::system_category().default_error_condition(static_cast<int>(error));
  const bool is_known = cause.category() == std::generic_category() && cause.value() <= EILSEQ;
  return is_known && cause ? cause.value() : EIO;
}

int fail_with_last_error() {
  errno = errno_for(GetLastError());
  return -1;
}

FileHandle create_file(const std::string& path, DWORD access, DWORD disposition, DWORD flags, DWORD sharing) {
  const std::wstring wide = wide_path(path);
  const HANDLE file = CreateFileW(wide.c_str(), access, sharing, nullptr, disposition, flags, nullptr);
  if (file != INVALID_HANDLE_VALUE) return reinterpret_cast<FileHandle>(file);
  const int cause = errno_for(GetLastError());
  // Windows says only that access to a folder is denied.
  const DWORD attributes = GetFileAttributesW(wide.c_str());
  const bool is_folder =
      attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  errno = is_folder ? EISDIR : cause;
  return -1;
}

}  // namespace hashjit::runtime
