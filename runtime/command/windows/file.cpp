// Files, by their handles. The C library is passed over, so no byte is ever translated.
#include "runtime/command/file.hpp"

#include <io.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <mutex>

#include "runtime/command/windows/win32.hpp"

namespace hashjit::runtime {
namespace {

// Windows' locks do stop reads and writes, so ours is on a byte that no file reaches.
constexpr uint64_t locked_byte = uint64_t{1} << 62;

// Held while a file's position is away from its place.
std::mutex position_mutex;

OVERLAPPED at_offset(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

DWORD one_call_of(size_t size) { return std::min<size_t>(size, 1 << 24); }

int64_t read_file_at(FileHandle file, std::span<char> buffer, OVERLAPPED* place) {
  DWORD size = 0;
  if (ReadFile(native(file), buffer.data(), one_call_of(buffer.size()), &size, place)) return size;
  const DWORD error = GetLastError();
  return error == ERROR_HANDLE_EOF || error == ERROR_BROKEN_PIPE ? 0 : fail_with_last_error();
}

int64_t write_file_at(FileHandle file, std::string_view bytes, OVERLAPPED* place) {
  DWORD size = 0;
  if (WriteFile(native(file), bytes.data(), one_call_of(bytes.size()), &size, place)) return size;
  return fail_with_last_error();
}

int64_t move_position(FileHandle file, int64_t offset, DWORD origin) {
  LARGE_INTEGER position{};
  if (!SetFilePointerEx(native(file), {.QuadPart = offset}, &position, origin)) return fail_with_last_error();
  return position.QuadPart;
}

// Windows moves the position even in a call with an offset.
template <class Transfer>
int64_t transfer_at(FileHandle file, uint64_t offset, const Transfer& transfer) {
  const std::lock_guard lock(position_mutex);
  const int64_t position = move_position(file, 0, FILE_CURRENT);
  if (position < 0) return -1;
  OVERLAPPED place = at_offset(offset);
  const int64_t size = transfer(&place);
  return move_position(file, position, FILE_BEGIN) < 0 ? -1 : size;
}

// Nothing where the handle is no pipe, or its writer has gone.
std::optional<DWORD> bytes_in_pipe(FileHandle file) {
  DWORD size = 0;
  if (!PeekNamedPipe(native(file), nullptr, 0, nullptr, &size, nullptr)) return std::nullopt;
  return size;
}

// ReFS needs the long form, and FAT has only the short one. Some network drives number every file 0.
std::optional<std::array<uint64_t, 3>> identity_of(HANDLE file) {
  std::array<uint64_t, 3> identity{};
  static_assert(sizeof identity == sizeof(FILE_ID_INFO));
  BY_HANDLE_FILE_INFORMATION found{};
  if (!GetFileInformationByHandleEx(file, FileIdInfo, identity.data(), sizeof identity) &&
      GetFileInformationByHandle(file, &found)) {
    identity = {found.dwVolumeSerialNumber, found.nFileIndexLow, found.nFileIndexHigh};
  }
  if (identity[1] == 0 && identity[2] == 0) return std::nullopt;
  return identity;
}

}  // namespace

// Windows promises nothing, and this is a pipe's usual size.
const size_t atomic_write_size = 4096;
const size_t long_path_size = SIZE_MAX;

FileHandle handle_of(FILE* stream) { return _get_osfhandle(_fileno(stream)); }

FileHandle open_file(const std::string& path, Opening opening) {
  constexpr DWORD both_ways = GENERIC_READ | GENERIC_WRITE;
  if (opening == Opening::update) return create_file(path, both_ways);
  if (opening == Opening::create) return create_file(path, both_ways, CREATE_NEW);
  if (opening == Opening::create_draft) return create_file(path, both_ways | WRITE_DAC, CREATE_NEW);
  return create_file(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_SEQUENTIAL_SCAN);
}

int close_file(FileHandle file) { return CloseHandle(native(file)) ? 0 : fail_with_last_error(); }

// A process may have millions.
size_t spare_handles(size_t wanted) { return wanted; }

std::optional<FileStatus> status_of(FileHandle file) {
  FileStatus status;
  const DWORD type = GetFileType(native(file));
  if (type == FILE_TYPE_PIPE) status.kind = FileKind::pipe;
  FILE_STANDARD_INFO found{};
  if (type != FILE_TYPE_DISK ||
      !GetFileInformationByHandleEx(native(file), FileStandardInfo, &found, sizeof found)) {
    return status;
  }
  status.kind = found.Directory ? FileKind::folder : FileKind::regular;
  status.size = found.EndOfFile.QuadPart;
  status.identity = identity_of(native(file));
  status.is_deleted = found.DeletePending || found.NumberOfLinks == 0;
  return status;
}

std::optional<FileStatus> status_of(const std::string& path) {
  // To open a named pipe would use up its connection.
  if (_strnicmp(with_slashes(path).c_str(), "//./pipe/", std::strlen("//./pipe/")) == 0) return FileStatus();
  const FileHandle file = create_file(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  // A device such as CON can't be opened only to be looked at.
  if (file < 0) return errno == EINVAL ? std::optional(FileStatus()) : std::nullopt;
  const std::optional<FileStatus> status = status_of(file);
  close_file(file);
  return status;
}

std::string path_of(FileHandle file) {
  std::wstring path(GetFinalPathNameByHandleW(native(file), nullptr, 0, 0), L'\0');
  path.resize(GetFinalPathNameByHandleW(native(file), path.data(), path.size(), 0));
  return from_utf16(path);
}

std::string with_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

int64_t read_some(FileHandle file, std::span<char> buffer) {
  for (;;) {
    // An empty write to a pipe gives an empty read, which is not the end.
    const int64_t size = read_file_at(file, buffer, nullptr);
    if (size != 0 || buffer.empty() || !bytes_in_pipe(file)) return size;
  }
}

int64_t read_some_at(FileHandle file, uint64_t offset, std::span<char> buffer) {
  return transfer_at(file, offset, [&](OVERLAPPED* place) { return read_file_at(file, buffer, place); });
}

int64_t write_some(FileHandle file, std::string_view bytes) { return write_file_at(file, bytes, nullptr); }

int64_t write_some_at(FileHandle file, uint64_t offset, std::string_view bytes) {
  return transfer_at(file, offset, [&](OVERLAPPED* place) { return write_file_at(file, bytes, place); });
}

// A pipe can't be waited for, only looked into.
int await_input(FileHandle file, int milliseconds) {
  const uint64_t deadline = GetTickCount64() + milliseconds;
  while (bytes_in_pipe(file) == DWORD{0}) {
    if (GetTickCount64() >= deadline) return 0;
    Sleep(1);
  }
  return 1;
}

int64_t seek_file(FileHandle file, int64_t offset, int origin) {
  const std::lock_guard lock(position_mutex);
  return move_position(file, offset, origin == SEEK_SET ? FILE_BEGIN : FILE_CURRENT);
}

int truncate_file(FileHandle file, uint64_t size) {
  FILE_END_OF_FILE_INFO end{{.QuadPart = static_cast<int64_t>(size)}};
  if (SetFileInformationByHandle(native(file), FileEndOfFileInfo, &end, sizeof end)) return 0;
  return fail_with_last_error();
}

// Windows flushes no handle that only reads, such as ours for the file behind standard output.
int sync_file(FileHandle file) {
  if (FlushFileBuffers(native(file))) return 0;
  return GetLastError() == ERROR_ACCESS_DENIED ? 0 : fail_with_last_error();
}

int lock_file(FileHandle file, FileLock lock) {
  OVERLAPPED place = at_offset(locked_byte);
  const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (lock == FileLock::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  if (LockFileEx(native(file), flags, 0, 1, 0, &place)) return 0;
  errno = GetLastError() == ERROR_LOCK_VIOLATION ? EWOULDBLOCK : errno_for(GetLastError());
  return -1;
}

void unlock_file(FileHandle file) {
  OVERLAPPED place = at_offset(locked_byte);
  UnlockFileEx(native(file), 0, 1, 0, &place);
}

}  // namespace hashjit::runtime
