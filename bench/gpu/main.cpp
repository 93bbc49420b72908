// Finds a device, checks it against the CPU, and times it under each plan. `./dev gpu` builds this program.
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "bench/gpu/checks.hpp"
#include "bench/gpu/timings.hpp"
#include "runtime/timer.hpp"

namespace hashjit::gpu {
namespace {

constexpr const char* usage = R"(usage: hashjit-gpu [--device N] [--seconds S] [-a SPEC]...

Checks every kind of work on an OpenCL device against the CPU, and then times it under each plan.
The status is 1 if the device is wrong or fails a check, and 2 for any other fault.

  --device N   the device's number in the list that is printed first (default: 1)
  --seconds S  about the longest call of each timing (default: 1)
  -a SPEC      this hash, in place of sha256, sha512, sha3-256 and blake3
)";

// The last timing starts by then, so that the whole run takes under five minutes.
constexpr double latest_start = 260;

struct Arguments {
  std::string device = "1";
  double seconds = 1;
  std::vector<std::string> specs;
};

Arguments parse(std::span<char*> words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::string option = words[i];
    if (option != "--device" && option != "--seconds" && option != "-a")
      throw std::invalid_argument("there is no option " + option + "; see --help");
    if (i + 1 == words.size()) throw std::invalid_argument(option + " needs a value");
    const char* const value = words[i + 1];
    if (option == "--device") arguments.device = value;
    if (option == "-a") arguments.specs.emplace_back(value);
    if (option != "--seconds") continue;
    char* end = nullptr;
    arguments.seconds = std::strtod(value, &end);
    if (*end != '\0' || !(arguments.seconds > 0 && arguments.seconds <= 60))
      throw std::invalid_argument("--seconds needs a number above 0, up to 60");
  }
  if (arguments.specs.empty()) arguments.specs = {"sha256", "sha512", "sha3-256", "blake3"};
  return arguments;
}

struct Subject {
  std::string name;
  Hash device, cpu;
};

std::vector<Subject> subjects_of(const Arguments& arguments) {
  std::vector<Subject> subjects;
  for (const std::string& spec : arguments.specs) {
    for (const std::string plan : {"multiplier=0", "multiplier=1"}) {
      const std::string options = "backend=opencl,device=" + arguments.device + "," + plan;
      hashjit_hash* handle = nullptr;
      if (hashjit_compile(spec.c_str(), options.c_str(), &handle) != HASHJIT_OK)
        throw std::runtime_error(hashjit_last_error());
      subjects.push_back({spec + " " + plan, Hash(handle), compile(spec, {.backend = "auto"})});
    }
  }
  return subjects;
}

void time_all(const std::vector<Subject>& subjects, double seconds, const runtime::Timer& run) {
  std::optional<MmxBlock> block;
  for (const Subject& subject : subjects) {
    const auto row = [&](const char* work, const auto& time) {
      const std::string result =
          run.seconds() < latest_start ? time() : "SKIPPED: five minutes are nearly over";
      std::printf("%-24s %-20s %s\n", subject.name.c_str(), work, result.c_str());
    };
    const Hash& hash = subject.device;
    row("chains", [&] { return time_chains(hash, subject.cpu, seconds); });
    row("search", [&] { return time_search(hash, seconds); });
    row("batch of 64 bytes", [&] { return time_batch(hash, 64, seconds); });
    row("batch of 1,000 bytes", [&] { return time_batch(hash, 1000, seconds); });
    if (hash.spec() != subjects[0].device.spec()) continue;
    row("MMX block", [&] {
      if (!block) block.emplace(subject.cpu, std::min(30 * seconds, 30.0));
      return block->time_verifying(hash, 8);
    });
  }
}

int run(const Arguments& arguments) {
  const runtime::Timer timer;
  std::printf("hashjit %s\n", version().c_str());
  for (unsigned number = 1; const std::string& name : devices())
    std::printf("device %u  %s\n", number++, name.c_str());
  if (!devices().front().ends_with("(GPU)")) {
    std::printf(
        "None is a GPU. If the loader doesn't list NVIDIA's driver, set OCL_ICD_VENDORS to an empty "
        "folder.\n");
  }
  const std::vector<Subject> subjects = subjects_of(arguments);

  std::printf("\nDevice %s against the CPU:\n", arguments.device.c_str());
  bool all_agree = true;
  for (const Subject& subject : subjects) {
    std::printf("%-24s", subject.name.c_str());
    all_agree = check_shapes(subject.device, subject.cpu) && all_agree;
  }
  if (!all_agree) return 1;

  std::printf("\nWhole calls, with their copies:\n");
  try {
    time_all(subjects, arguments.seconds, timer);
  } catch (const std::runtime_error& error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
  }
  std::printf("\nThe device agrees with the CPU. This took %.0f s.\n", timer.seconds());
  return 0;
}

}  // namespace
}  // namespace hashjit::gpu

int main(int argc, char** argv) try {
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // A driver that hangs or crashes leaves its last step in view.
  if (argc == 2 && std::string_view(argv[1]) == "--help")
    return std::fputs(hashjit::gpu::usage, stdout) < 0 ? 2 : 0;
  return hashjit::gpu::run(hashjit::gpu::parse({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "hashjit-gpu: %s\n", error.what());
  return 2;
}
