// A new folder for one test, which takes its files with it.
#pragma once

#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>

namespace hashjit::test {

class Folder {
 public:
  Folder() {
    if (!std::filesystem::create_directory(path_)) throw std::runtime_error(path() + " exists already");
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] std::string path() const { return path_.string(); }
  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("hashjit-" + std::to_string(std::random_device()()));
};

}  // namespace hashjit::test
