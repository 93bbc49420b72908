// A file that takes the result of long work. Failures throw std::system_error with the file's name.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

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
  struct Closer {
    void operator()(FILE* file) const { std::fclose(file); }
  };
  using Handle = std::unique_ptr<FILE, Closer>;
  class Draft;

  [[noreturn]] void fail(int error, std::string_view step = "") const;
  [[nodiscard]] Handle adopt(int descriptor, std::string_view step = "") const;
  void write_and_close(Handle file, std::string_view content) const;
  void require_replaceable() const;

  std::string path_;
  Handle in_place_;
  std::filesystem::path target_;  // the file to replace, at the end of any links
};

}  // namespace hashjit::cli
