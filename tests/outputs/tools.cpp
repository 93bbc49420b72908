// Folders and shell commands for tests.
#include "tests/outputs/tools.hpp"

#include <sys/wait.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

#include "tests/support/skip.hpp"

namespace hashjit::test {

Folder::Folder() : path_(std::filesystem::temp_directory_path() / "hashjit-outputs-XXXXXX") {
  REQUIRE(mkdtemp(path_.data()) != nullptr);
  std::filesystem::create_directory(path("bin"));
  std::filesystem::create_symlink(COMMAND_PATH, path("bin/hashjit"));
}

Folder::~Folder() { std::filesystem::remove_all(path_); }

void Folder::write(const std::string& name, const std::string& text) const {
  REQUIRE((std::ofstream(path(name)) << text).good());
}

std::string Folder::run(const std::string& command) const {
  FILE* const pipe =
      popen(("cd '" + path_ + "' && PATH=$PWD/bin:$PATH && { " + command + "; } 2>&1").c_str(), "r");
  REQUIRE(pipe != nullptr);
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  const int status = pclose(pipe);
  return status == 0 ? output : "status " + std::to_string(WEXITSTATUS(status)) + ": " + output;
}

std::string find_tool(const std::string& what, std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (std::system(("command -v " + name + " >/dev/null").c_str()) == 0) return name;
  }
  skip(what, *names.begin() + " is not installed");
  return "";
}

bool has_llvm(const std::string& what) {
  if (!WITH_LLVM) skip(what, "HASHJIT_LLVM is off");
  return WITH_LLVM;
}

bool has_opencl(const std::string& what) {
  if (!WITH_OPENCL) skip(what, "HASHJIT_OPENCL is off");
  return WITH_OPENCL;
}

std::string failure(const std::function<void()>& call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no failure";
}

}  // namespace hashjit::test
