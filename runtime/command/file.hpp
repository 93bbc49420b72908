// The system's calls on files. Paths are UTF-8. As in POSIX, a call that fails returns a negative number, or
// nothing, and sets errno.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace hashjit::runtime {

using FileHandle = intptr_t;

enum class FileKind : uint8_t { regular, folder, pipe, disk, other };

struct FileStatus {
  FileKind kind = FileKind::other;
  uint64_t size = 0;
  std::optional<std::array<uint64_t, 3>> identity;  // Some file systems of Windows tell none.
  bool is_deleted = false;

  [[nodiscard]] bool is_same_file(const FileStatus& other) const {
    return identity && identity == other.identity;
  }
};

enum class Opening : uint8_t {
  read,
  // A link or a named pipe may have taken a listed file's place. Neither is followed or awaited.
  read_listed,
  update,
  create,        // The file must be new.
  create_draft,  // The file must be new, and is meant for `copy_access`.
};

// A pipe takes so many bytes whole or not at all.
extern const size_t atomic_write_size;
// A path of this size or more takes a second handle while it is opened.
extern const size_t long_path_size;

FileHandle handle_of(FILE* stream);
FileHandle open_file(const std::string& path, Opening opening);
int close_file(FileHandle file);
// How many more files this process may open, up to `wanted`.
size_t spare_handles(size_t wanted);

std::optional<FileStatus> status_of(FileHandle file);
std::optional<FileStatus> status_of(const std::string& path);
// Where a regular file is now. Empty if that is unknown.
std::string path_of(FileHandle file);
// Gives the path with `/` for any other separator that the system has.
std::string with_slashes(std::string path);

// A call with an offset leaves the position alone.
int64_t read_some(FileHandle file, std::span<char> buffer);
int64_t read_some_at(FileHandle file, uint64_t offset, std::span<char> buffer);
int64_t write_some(FileHandle file, std::string_view bytes);
int64_t write_some_at(FileHandle file, uint64_t offset, std::string_view bytes);
// 1 as soon as a read would return at once, or 0 after so long.
int await_input(FileHandle file, int milliseconds);
// `origin` is SEEK_SET or SEEK_CUR. Returns the new position.
int64_t seek_file(FileHandle file, int64_t offset, int origin);
int truncate_file(FileHandle file, uint64_t size);
int sync_file(FileHandle file);

// A lock stops no read or write, and ends with its process. One that is taken fails with EWOULDBLOCK.
enum class FileLock : uint8_t { shared, exclusive };
int lock_file(FileHandle file, FileLock lock);
void unlock_file(FileHandle file);

}  // namespace hashjit::runtime
