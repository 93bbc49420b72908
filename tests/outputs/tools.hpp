// Runs other programs in a folder of the test's own.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <string>

namespace hashjit::test {

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  [[nodiscard]] std::string path(const std::string& name) const { return path_ + "/" + name; }
  void write(const std::string& name, const std::string& text) const;

  // Gives a shell command's output and errors, after "status N: " if it fails. `hashjit` is the built
  // command.
  [[nodiscard]] std::string run(const std::string& command) const;

 private:
  std::string path_;
};

// The first of these programs that is installed. Otherwise empty, and `what` is reported as skipped.
std::string find_tool(const std::string& what, std::initializer_list<std::string> names);

// Whether a backend's option is on. Otherwise `what` is reported as skipped.
bool has_llvm(const std::string& what);
bool has_opencl(const std::string& what);

// What a call throws.
std::string failure(const std::function<void()>& call);

inline bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

#define SLOW_TEST_CASE(name) TEST_CASE((name) * doctest::test_suite("slow") * doctest::skip())

}  // namespace hashjit::test
