// Lists each folder by its whole path, which Windows limits to 32,767 characters.
#include "runtime/command/folders.hpp"

#include "runtime/command/windows/win32.hpp"

namespace hashjit::runtime {
namespace {

// Links and junctions stand for another name. Other reparse points, such as OneDrive's, are ordinary files.
// Wine gives its links no tag.
FileKind kind_of_entry(const WIN32_FIND_DATAW& entry) {
  if ((entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
      (entry.dwReserved0 == 0 || IsReparseTagNameSurrogate(entry.dwReserved0))) {
    return FileKind::other;
  }
  return (entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::regular;
}

class PathLister final : public FolderLister {
 public:
  int list(const std::string& path, const EntryReport& report) override {
    WIN32_FIND_DATAW entry{};
    const std::wstring pattern = wide_path(path + (path.ends_with('/') ? "*" : "/*"));
    const HANDLE search = FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch,
                                           nullptr, FIND_FIRST_EX_LARGE_FETCH);
    // The root of an empty drive hasn't even `.`.
    if (search == INVALID_HANDLE_VALUE)
      return GetLastError() == ERROR_FILE_NOT_FOUND ? 0 : errno_for(GetLastError());
    const std::unique_ptr<void, decltype(&FindClose)> closer(search, FindClose);
    do {
      const std::string name = from_utf16(entry.cFileName);
      if (report.wants(name)) report.take(name, kind_of_entry(entry));
    } while (FindNextFileW(search, &entry));
    return GetLastError() == ERROR_NO_MORE_FILES ? 0 : errno_for(GetLastError());
  }
};

}  // namespace

bool is_folder(const std::string& path) {
  const std::optional<FileStatus> status = status_of(path);
  return status && status->kind == FileKind::folder;
}

std::unique_ptr<FolderLister> FolderLister::make() { return std::make_unique<PathLister>(); }

}  // namespace hashjit::runtime
