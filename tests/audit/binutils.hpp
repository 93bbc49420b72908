// GNU binutils as an assembler and a disassembler that share nothing with the auditor or the compiler.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

#include "codegen/audit/audit.hpp"
#include "tests/support/bytes.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {

class Binutils {
 public:
  explicit Binutils(audit::Arch arch) : x86_(arch == audit::Arch::x86_64) {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("can't make " + folder_);
  }
  Binutils(const Binutils&) = delete;
  Binutils& operator=(const Binutils&) = delete;
  ~Binutils() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] bool present_or_skip(const std::string& what) const {
    if (run("command -v " + tool("as") + " >out")) return true;
    skip(what, tool("as") + " is not installed");
    return false;
  }

  [[nodiscard]] Bytes assemble(const std::string& text) const {
    const std::string opening = x86_ ? ".intel_syntax noprefix\n" : ".arch armv8.5-a+sha2+sha3\n";
    return bytes_of(filter(opening + text + "\n", tool("as") + " in -o in.o && " + tool("objcopy") +
                                                      " -O binary -j .text in.o out"));
  }

  [[nodiscard]] std::string disassemble_a64(const Bytes& bytes) const {
    return filter({bytes.begin(), bytes.end()},
                  tool("objdump") + " -Dz -b binary -m aarch64 -M no-aliases in >out");
  }

 private:
  [[nodiscard]] std::string tool(const std::string& name) const {
    return (x86_ ? "x86_64-linux-gnu-" : "aarch64-linux-gnu-") + name;
  }

  [[nodiscard]] bool run(const std::string& command) const {
    return std::system(("cd '" + folder_ + "' && " + command).c_str()) == 0;
  }

  [[nodiscard]] std::string filter(const std::string& input, const std::string& command) const {
    std::ofstream(folder_ + "/in", std::ios::binary) << input;
    if (!run(command)) throw std::runtime_error("failed: " + command);
    std::ifstream output(folder_ + "/out", std::ios::binary);
    return {std::istreambuf_iterator<char>(output), {}};
  }

  bool x86_;
  std::string folder_ = std::filesystem::temp_directory_path() / "hashjit-XXXXXX";
};

}  // namespace hashjit::test
