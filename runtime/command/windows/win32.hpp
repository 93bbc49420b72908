// Turns Windows' handles, paths and errors into ours, and back.
#pragma once

#include <windows.h>

#include <string>

#include "runtime/command/file.hpp"
#include "runtime/windows/utf16.hpp"

namespace hashjit::runtime {

// As on POSIX, others may read, write, move and delete a file that we have open.
inline constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

inline HANDLE native(FileHandle file) { return reinterpret_cast<HANDLE>(file); }

// The result names exactly this file, and may be longer than MAX_PATH, whatever the system's settings are.
std::wstring wide_path(const std::string& path);

int errno_for(DWORD error);
// Sets errno from the last error of Windows, and returns -1.
int fail_with_last_error();

// CreateFileW, which fails as `open_file` does.
FileHandle create_file(const std::string& path, DWORD access, DWORD disposition = OPEN_EXISTING,
                       DWORD flags = 0, DWORD sharing = share_everything);

}  // namespace hashjit::runtime
