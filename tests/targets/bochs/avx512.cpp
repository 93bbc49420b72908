// AVX-512 kernels run under Bochs, and match the portable implementation. .ci/stages/bochs runs this program
// in a folder that holds the ROM and Bochs's settings.
#include <doctest/doctest.h>

#include <cstring>
#include <fstream>

#include "codegen/planning/planner.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/targets.hpp"
#include "tests/targets/watch.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using test::KernelCase;
using test::Watch;

constexpr Target avx512 = {Arch::x86_64,
                           {Feature::bmi, Feature::sse, Feature::avx, Feature::avx2, Feature::avx512}};

// The guest's memory, laid out as rom.asm expects.
class Guest {
 public:
  struct Call {
    uint64_t function, argument, outcome = 0;
  };
  static constexpr uint64_t returned = 0x100, exception = 0x200;

  // Gives the address of the copy, which is `skew` past a multiple of 64.
  template <class T>
  uint64_t add(std::span<T> items, size_t skew = 0) {
    const size_t at = (image_.size() + 63) / 64 * 64 + skew;
    image_.resize(at + items.size_bytes());
    std::copy_n(reinterpret_cast<const uint8_t*>(items.data()), items.size_bytes(), image_.data() + at);
    return base + at;
  }

  template <class T>
  [[nodiscard]] std::vector<T> read(uint64_t address, size_t count) const {
    std::vector<T> items(count);
    std::memcpy(items.data(), &image_.at(address - base), count * sizeof(T));
    return items;
  }

  // Gives the calls with their outcomes.
  std::vector<Call> run(const std::vector<Call>& calls) {
    const uint64_t list = add(std::span(calls));
    image_.resize((image_.size() / cylinder + 1) * cylinder);
    const std::array<uint64_t, 3> header = {image_.size() / sector, calls.size(), list};
    std::memcpy(image_.data(), header.data(), sizeof(header));
    auto* bytes = reinterpret_cast<char*>(image_.data());
    const auto size = static_cast<std::streamsize>(image_.size());
    REQUIRE(std::ofstream("image.bin").write(bytes, size).good());
    // Bochs exits with 1 even after a clean shutdown, so only the outcomes tell.
    // NOLINTNEXTLINE(cert-env33-c)
    REQUIRE(std::system("TERM=dumb timeout -s KILL 600 bochs -unlock -f bochsrc -rc commands </dev/null "
                        ">bochs.out 2>&1") != -1);
    REQUIRE(std::ifstream("image.bin").read(bytes, size).good());
    return read<Call>(list, calls.size());
  }

 private:
  static constexpr uint64_t base = 0x100000;
  static constexpr size_t sector = 512, cylinder = 1008 * sector;
  test::Bytes image_ = test::Bytes(64);
};

struct Trial {
  KernelCase kernel;
  bool wipe = false;
  Code code = kernel.compile({.wipe = wipe});
};

// One call of a trial's kernel, in the guest's memory.
class Job {
 public:
  Job(Guest& guest, const Trial& trial, uint64_t code, uint64_t count, uint64_t seed) : trial_(trial) {
    const test::Workload work(trial.kernel, count, seed);
    // Bytes may lie anywhere, and those beside them must stay.
    std::array<uint64_t, 4> starts = {};
    for (size_t field = 0; field < starts.size(); ++field)
      starts[field] = guest.add(work.buffers()[field].bytes(), field == 2 ? 0 : seed % 61);
    const test::Bytes margin(64);
    data_ = starts[0];
    const size_t size = guest.add(std::span(margin)) + margin.size() - data_;

    std::vector<uint64_t> table;
    for (const Lane& lane : work.lanes()) {
      const std::array<const uint8_t*, 4> fields = {
          lane.state, lane.input, reinterpret_cast<const uint8_t*>(lane.counter), lane.output};
      for (size_t field = 0; field < fields.size(); ++field)
        table.push_back(starts[field] + (fields[field] - work.buffers()[field].data()));
    }
    before_ = Watch(code, guest.add(std::span(table)), count);
    const std::vector<uint64_t> stack((trial.code.frame_size + 256) / 64 * 8, test::stack_canary);
    stack_ = guest.add(std::span(stack));
    watch_ = guest.add(std::span(&before_, 1));

    engine::run_portably(trial.kernel.spec, trial.kernel.shape, work.lanes().data(), work.lanes().size(),
                         count);
    expected_ = guest.read<uint8_t>(data_, size);
    std::ranges::copy(work.buffers()[3].bytes(), &expected_[starts[3] - data_]);
  }

  [[nodiscard]] uint64_t watch() const { return watch_; }

  [[nodiscard]] std::string fault(const Guest& guest, uint64_t outcome) const {
    if (outcome >= Guest::exception) return "exception " + std::to_string(outcome - Guest::exception);
    if (outcome != Guest::returned) return "Bochs didn't finish: see its bochs.out and bochs.log";
    if (guest.read<uint8_t>(data_, expected_.size()) != expected_) return "wrong output";
    const Watch after = guest.read<Watch>(watch_, 1)[0];
    const std::vector<uint64_t> stack = guest.read<uint64_t>(stack_, (watch_ - stack_) / 8);
    return lost_register(before_, after) + test::written_beyond(trial_.code.frame_size, stack) +
           (trial_.wipe ? data_left(before_, after, stack) : "");
  }

 private:
  Watch before_;
  const Trial& trial_;
  uint64_t data_, stack_, watch_;
  test::Bytes expected_;
};

// For each trial, its first fault or nothing.
std::vector<std::string> run(const std::vector<Trial>& trials) {
  constexpr std::array<uint64_t, 2> counts = {1, 3};
  Guest guest;
  const uint64_t call_watched =
      guest.add(std::span(reinterpret_cast<const uint8_t*>(test::call_watched),
                          reinterpret_cast<const uint8_t*>(test::call_watched_end)));
  std::vector<Job> jobs;
  std::vector<Guest::Call> calls;
  for (const Trial& trial : trials) {
    const uint64_t code = guest.add(std::span(trial.code.bytes));
    for (const uint64_t count : counts)
      calls.push_back({call_watched, jobs.emplace_back(guest, trial, code, count, calls.size()).watch()});
  }
  calls = guest.run(calls);

  std::vector<std::string> faults(trials.size());
  for (size_t i = 0; i < jobs.size(); ++i) {
    std::string& fault = faults[i / counts.size()];
    if (fault.empty()) fault = jobs[i].fault(guest, calls[i].outcome);
  }
  return faults;
}

void check(const std::vector<Trial>& trials) {
  REQUIRE(!trials.empty());
  const std::vector<std::string> faults = run(trials);
  for (size_t i = 0; i < trials.size(); ++i) {
    INFO(trials[i].kernel.text());
    CHECK(faults[i] == "");
  }
  MESSAGE(trials.size(), " kernels ran");
}

bool uses_vectors(const Plan& plan) {
  return plan.words_in_vectors() || plan.schedule_unit() == Unit::packed;
}

}  // namespace

TEST_CASE("the planner's kernels for every family and shape") {
  std::vector<Trial> trials;
  for (const char* name : {"sha256", "sha256-90r", "sha512", "sha512/224", "sha1", "md5", "ripemd128",
                           "ripemd160", "ripemd256", "ripemd320"}) {
    const spec::Spec spec = spec::parse(name);
    for (const char* text :
         {"blocks", "fixed:64", "chain", "pbkdf2", "layout:midstate=128,input=12,counter=4le/digest",
          "layout:input=20,counter=3be,const=ff,digest"}) {
      const Shape shape = parse_shape(spec, text);
      auto rungs = codegen::ladder(spec, shape, {avx512.arch, avx512.features, runtime::Core::ice_lake},
                                   codegen::Backend::avx512, 0);
      rungs.push_back(codegen::ladder(spec, shape, {avx512.arch, avx512.features, runtime::Core::skylake},
                                      codegen::Backend::avx512, 1)[0]);
      REQUIRE(rungs[0].plan.width * spec.word_size() == 64);
      for (const codegen::Choice& rung : rungs) {
        if (uses_vectors(rung.plan))
          trials.push_back({{spec, shape, rung.plan, rung.target}, shape.kind == Shape::Kind::pbkdf2});
      }
    }
  }
  check(trials);
}

TEST_CASE("random specs, shapes and plans") {
  test::Random random(5);
  // In turns, so that a larger search still fits the guest's memory.
  for (unsigned left = test::scaled(400); left > 0;) {
    std::vector<Trial> trials;
    while (left > 0 && trials.size() < 200) {
      const KernelCase kernel = test::random_case(random, avx512);
      if (uses_vectors(kernel.plan)) trials.push_back({kernel, --left % 2 == 0});
    }
    check(trials);
  }
}

TEST_CASE("random programs, shapes and plans") {
  test::Random random(7);
  std::vector<Trial> trials;
  while (trials.size() < 80) {
    const KernelCase kernel = test::random_program_case(random, avx512);
    if (uses_vectors(kernel.plan)) trials.push_back({kernel, trials.size() % 2 == 0});
  }
  while (trials.size() < 90) trials.push_back({test::random_program_relay(random), trials.size() % 2 == 0});
  check(trials);
}

TEST_CASE("relays") {
  std::vector<Trial> trials;
  const spec::Spec sha256 = spec::parse("sha256");
  for (const char* text : {"blocks", "fixed:64", "chain", "pbkdf2", "layout:input=64/digest"}) {
    const Shape shape = parse_shape(sha256, text);
    const Plan plan = {.units = Units::relay, .width = 8, .copies = relay_copies(shape)};
    trials.push_back({{sha256, shape, plan, test::relay_target}, true});
  }
  test::Random random(6);
  for (unsigned i = 0; i < 60; ++i) trials.push_back({test::random_relay(random), i % 2 == 0});
  check(trials);
}

TEST_CASE("a kernel with one byte changed fails") {
  std::vector<Trial> trials(4, {{spec::parse("sha256"), Shape::blocks(), {.width = 16}, avx512}});
  // An EVEX vpaddd becomes a vpsubd.
  uint8_t* at = &trials[1].code.bytes[trials[1].code.code_size / 2];
  while (at[0] != 0x62 || (at[1] & 0x0F) != 1 || (at[2] & 0x87) != 5 || at[4] != 0xFE) ++at;
  at[4] = 0xFA;
  trials[2].code.bytes.back() ^= 1;  // a constant
  trials[3].code.bytes[0] = 0x06;    // no instruction in long mode
  CHECK(run(trials) == std::vector<std::string>{"", "wrong output", "wrong output", "exception 6"});
}
