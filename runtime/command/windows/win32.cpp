#include "runtime/command/windows/win32.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace hashjit::runtime {
namespace {

std::wstring full_path(const std::wstring& path) {
  std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(GetFullPathNameW(path.c_str(), full.size(), full.data(), nullptr));
  return full;
}

// Windows would drop a name's last dots and spaces, and take `aux.c` for a device. So each name is wrapped in
// a character that no name has, while Windows makes the path full.
std::wstring full_path_with_names_kept(const std::wstring& path) {
  constexpr wchar_t wrap = L'|';
  size_t start = path.size() >= 2 && path[1] == L':' ? 2 : 0;
  std::wstring wrapped = path.substr(0, start);
  for (size_t end = 0; start < path.size(); start = end + 1) {
    end = std::min(path.find(L'\\', start), path.size());
    const std::wstring name = path.substr(start, end - start);
    wrapped += name.empty() || name == L"." || name == L".." ? name : wrap + name + wrap;
    wrapped += path.substr(end, 1);
  }
  std::wstring full = full_path(wrapped);
  std::erase(full, wrap);
  return full;
}

}  // namespace

std::wstring wide_path(const std::string& path) {
  std::wstring wide = to_utf16(path);
  std::ranges::replace(wide, L'/', L'\\');
  if (wide.empty() || wide.starts_with(LR"(\\?\)") || wide.starts_with(LR"(\\.\)") ||
      wide.find(L'|') != wide.npos)
    return wide;
  std::wstring full = full_path_with_names_kept(wide);
  if (full.starts_with(LR"(\\?\)")) return full;
  std::wstring exact = full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
  // A bare name such as NUL means the device, unless a file has it.
  const bool is_device = wide.find_first_of(L"\\. ") == wide.npos &&
                         GetFileAttributesW(exact.c_str()) == INVALID_FILE_ATTRIBUTES &&
                         (full_path(wide).starts_with(LR"(\\.\)") || wide.ends_with(L'$'));
  return is_device ? wide : exact;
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
