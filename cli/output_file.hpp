// A file that takes the result of long work. Failures throw std::system_error with the file's name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/command/file.hpp"

namespace hashjit::cli {

class OutputFile {
 public:
  // Construct the file before the work: a path that can't be written is refused now, with nothing left
  // behind. As a shell's `>` does, it waits for a named pipe to have a reader.
  explicit OutputFile(std::string path);

  // To be called once. A regular file is replaced whole or not at all, and keeps its mode. A device, a pipe
  // or a file that this process already has open for writing is written in place.
  void write(std::string_view content);

 private:
  // Closes the file, unless that has been done.
  struct Handle {
    explicit Handle(runtime::FileHandle opened) : file(opened) {}
    ~Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    runtime::FileHandle file;
  };
  class Draft;

  [[noreturn]] void fail(int error, std::string_view cause = "") const;
  void write_and_close(Handle& handle, std::string_view content) const;

  std::string path_;
  std::optional<Handle> in_place_;
  std::string target_;  // the file to replace, at the end of any links
};

}  // namespace hashjit::cli
