// What the command asks of an OpenCL driver, counted by the one in mock_driver/, which can be slow or fail.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <hashjit/hashjit.hpp>
#include <string>
#include <vector>

#include "tests/outputs/tools.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::test;

// The mock has the name of NVIDIA's driver, and the system's loader is told of no driver.
class MockMachine : public Folder {
 public:
  using Numbers = std::vector<uint64_t>;

  MockMachine() {
    std::filesystem::create_directory(path("vendors"));
    std::filesystem::create_symlink(MOCK_DRIVER_PATH, path("libnvidia-opencl.so.1"));
  }

  [[nodiscard]] std::string command(const std::string& variables, const std::string& arguments) const {
    return run("LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH OCL_ICD_VENDORS=$PWD/vendors " + variables +
               " hashjit " + arguments);
  }

  [[nodiscard]] std::string verify(const std::string& variables) const {
    return command(variables, "vdf verify -a md5 --backend opencl proof");
  }

  // The numbers on the driver's lines of one kind.
  [[nodiscard]] Numbers noted(const std::string& kind) const {
    Numbers numbers;
    std::ifstream calls(path("calls"));
    for (std::string line; std::getline(calls, line);) {
      REQUIRE_MESSAGE(!line.starts_with("misuse"), line);
      if (line.starts_with(kind + " ")) numbers.push_back(std::stoull(line.substr(kind.size())));
    }
    return numbers;
  }

  void prove(uint64_t iterations, uint64_t segments) const {
    write("proof", compile("md5").prove(Bytes(16), iterations, segments));
  }
};

// Every segment has a mixin. That of segment `bad`, counted from 1, is wrong.
std::string proof_with_mixins(const std::vector<uint64_t>& lengths, size_t bad = 0) {
  const Hash hash = compile("md5");
  Bytes value(16);
  std::string text = "hashjit-proof 1\nspec md5\nstart " + hashjit::to_hex(value) + "\n";
  for (size_t number = 1; number <= lengths.size(); ++number) {
    Bytes mixin(16, static_cast<uint8_t>(number));
    for (uint64_t left = lengths[number - 1]; left != 0; --left) {
      if (left == 1) value.insert(value.end(), mixin.begin(), mixin.end());
      const auto digest = hash(value);
      value.assign(digest.begin(), digest.end());
    }
    if (number == bad) mixin[0] ^= 1;
    text += std::to_string(lengths[number - 1]) + " " + hashjit::to_hex(value) + " " +
            hashjit::to_hex(mixin) + "\n";
  }
  return text + "end\n";
}

constexpr const char* verified_text = "OK: every segment";

}  // namespace

TEST_CASE("NVIDIA's driver is found where the loader has no platform, or won't load") {
  if (!has_opencl("a driver with no loader")) return;
  const MockMachine machine;
  CHECK(mentions(machine.command("", "list"), "\ndevice 1  mock (GPU)\n"));
  machine.write("libOpenCL.so.1", "");
  machine.prove(100, 10);
  CHECK(mentions(machine.verify(""), verified_text));
  CHECK(machine.noted("chains").back() == 10);

  std::filesystem::remove(machine.path("libnvidia-opencl.so.1"));
  machine.write("libnvidia-opencl.so.1", "");
  const std::string refusal = machine.verify("");
  CHECK(refusal.starts_with("status 2: hashjit: can't use the backend opencl: can't load "));
  CHECK(mentions(refusal, "libOpenCL.so.1"));
}

TEST_CASE("launches grow to 50 ms by the kernel's own time, and reuse their buffers") {
  if (!has_opencl("pacing on a mock driver")) return;
  const MockMachine machine;
  machine.prove(300, 1);
  // The first launch is the kernel's check.
  CHECK(mentions(machine.verify("MOCK_NANOSECONDS=700000"), verified_text));
  CHECK(machine.noted("iterations") == MockMachine::Numbers{3, 1, 4, 16, 64, 72, 72, 71});
  const size_t buffers = machine.noted("buffer").size();

  CHECK(mentions(machine.verify("MOCK_NANOSECONDS=27000000"), verified_text));
  CHECK(std::ranges::max(machine.noted("iterations")) == 3);
  CHECK(std::ranges::count(machine.noted("iterations"), 2) == 149);
  CHECK(machine.noted("buffer").size() == buffers);
}

TEST_CASE("a proof fills an H100 twice over, in launches that overlap") {
  if (!has_opencl("a full device")) return;
  const MockMachine machine;
  constexpr uint64_t filling = uint64_t{132} * 1024, segments = 2 * filling + 7;
  machine.prove(segments, segments);
  CHECK(mentions(machine.verify(""), verified_text));
  CHECK(machine.noted("chains") == MockMachine::Numbers{3, filling, filling, 7});
  CHECK(machine.noted("overlap") == MockMachine::Numbers{2});

  // The first of two launches is killed, and the second is still under way.
  CHECK(mentions(machine.verify("MOCK_FAIL='kernel 2'"), "failed to finish a kernel"));
  CHECK(machine.noted("chains") == MockMachine::Numbers{3, filling});
}

TEST_CASE("a device does the mixins of long segments, and a bad one stops the later chains") {
  if (!has_opencl("mixins on a mock driver")) return;
  const MockMachine machine;
  machine.write("proof", proof_with_mixins({200, 200, 200, 200, 1, 3000}));
  CHECK(mentions(machine.verify("MOCK_NANOSECONDS=1000000"), verified_text));
  // After the kernel's check, the segments that end together share a launch.
  CHECK(machine.noted("messages") == MockMachine::Numbers{3, 1, 4, 1});
  const size_t launches = machine.noted("chains").size();

  // The last batch uploads its state, its block and its count, but not its output.
  const MockMachine::Numbers uploads = machine.noted("upload");
  CHECK(MockMachine::Numbers(uploads.end() - 3, uploads.end()) == MockMachine::Numbers{16, 64, 4});

  machine.write("proof", proof_with_mixins({200, 200, 200, 200, 1, 3000}, 3));
  CHECK(mentions(machine.verify("MOCK_NANOSECONDS=1000000"), "FAILED: segment 3 "));
  CHECK(machine.noted("chains").size() < launches / 4);
}

TEST_CASE("a driver's failure at any step is an error, and never a verdict") {
  if (!has_opencl("a failing driver")) return;
  const MockMachine machine;
  machine.prove(3000, 10);
  for (const std::string step : {"buffer", "upload", "start", "kernel", "download"}) {
    for (const std::string occasion : {" 1'", " 4'"}) {
      const std::string output = machine.verify("MOCK_FAIL='" + step + occasion);
      INFO(step, occasion, output);
      CHECK(output.starts_with("status 2: "));
      CHECK(mentions(output, "the device mock (GPU) failed to "));
      CHECK(machine.noted("chains").size() <= 4);  // No launch follows the failure.
    }
  }
}
