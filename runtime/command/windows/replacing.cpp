// Replaces a file by MoveFileEx, and keeps its list of who may use it.
#include "runtime/command/replacing.hpp"

#include <cerrno>
#include <vector>

#include "runtime/command/windows/win32.hpp"

namespace hashjit::runtime {

std::optional<FileHandle> open_in_place(const std::string& path, const FileStatus& status) {
  if (status.kind != FileKind::regular) return create_file(path, GENERIC_WRITE);
  for (FILE* stream : {stdout, stderr}) {
    if (!status_of(handle_of(stream))->is_same_file(status)) continue;
    const HANDLE process = GetCurrentProcess();
    HANDLE copy = nullptr;
    if (!DuplicateHandle(process, native(handle_of(stream)), process, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
      return fail_with_last_error();
    return reinterpret_cast<FileHandle>(copy);
  }
  return std::nullopt;
}

std::string end_of_links(const std::string& path) {
  const FileHandle file = create_file(path, FILE_READ_ATTRIBUTES);
  if (file < 0) return path;
  const std::string end = path_of(file);
  close_file(file);
  return end.empty() ? path : end;
}

std::optional<Obstacle> obstacle_to_replacing(const std::string& path) {
  const FileHandle file = create_file(path, GENERIC_WRITE | DELETE, OPEN_EXISTING, 0, 0);
  if (file < 0) return Obstacle{errno, errno == EBUSY ? "another program has it open" : ""};
  close_file(file);
  return std::nullopt;
}

// A file system such as FAT keeps no list.
int copy_access(const std::string& old_path, FileHandle draft) {
  const std::wstring old = wide_path(old_path);
  DWORD size = 0;
  GetFileSecurityW(old.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> security(size);
  const bool copied =
      GetFileSecurityW(old.c_str(), DACL_SECURITY_INFORMATION, security.data(), size, &size) &&
      SetKernelObjectSecurity(native(draft), DACL_SECURITY_INFORMATION, security.data());
  if (copied || GetLastError() == ERROR_NOT_SUPPORTED || GetLastError() == ERROR_INVALID_FUNCTION) return 0;
  return fail_with_last_error();
}

int replace_file(const std::string& draft, const std::string& target) {
  const std::wstring from = wide_path(draft), to = wide_path(target);
  if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) return 0;
  return fail_with_last_error();
}

void remove_file(const std::string& path) { DeleteFileW(wide_path(path).c_str()); }

}  // namespace hashjit::runtime
