// Work on a device: how it is cut up, on a stand-in that can be small, slow or broken; then on real OpenCL.
#include <sys/wait.h>
#include <unistd.h>

#include <hashjit/hashjit.hpp>
#include <thread>

#include "engine/kernels/cache.hpp"
#include "engine/kernels/device.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "engine/run/chains.hpp"
#include "engine/uses/batch.hpp"
#include "engine/uses/layouts.hpp"
#include "engine/uses/status.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::test;
using codegen::Shape;
using engine::Hasher;
using engine::Launch;

class StandIn final : public engine::Device {
 public:
  explicit StandIn(size_t buffer_size) : Device("stand-in", buffer_size) {}

  [[nodiscard]] Hasher hasher(const std::string& spec) {
    engine::Settings settings = engine::settle(spec::parse(spec), "backend=portable");
    settings.device = this;
    return {spec::parse(spec), settings};
  }

  std::function<void(const Launch&)> after_launch = [](const Launch&) {};
  double seconds_an_iteration = 0;  // as it reports them
  size_t compiled = 0;

 private:
  engine::StartLaunch compile(const spec::Spec& spec, const Shape& shape) override {
    ++compiled;
    return [=, this](Launch launch) -> engine::FinishLaunch {
      const std::span<uint8_t> out = launch.outputs;
      Bytes results = launch.reads_outputs ? Bytes(out.begin(), out.end()) : Bytes(out.size());
      launch.outputs = results;
      run(spec, shape, launch);
      after_launch(launch);
      const double seconds = launch.counts.empty() ? 0 : seconds_an_iteration * launch.counts[0];
      return [=] {
        std::ranges::copy(results, out.begin());
        return seconds;
      };
    };
  }

  static void run(const spec::Spec& spec, const Shape& shape, const Launch& launch) {
    const size_t input = launch.inputs.size() / launch.jobs, output = launch.outputs.size() / launch.jobs;
    for (size_t job = 0; job < launch.jobs; ++job) {
      const codegen::Lane lane{launch.states.data() + (shape == Shape::blocks() ? job * output : 0),
                               launch.inputs.data() + job * input,
                               shape.has_counter() ? &launch.counters[job] : nullptr,
                               &launch.outputs[job * output]};
      engine::run_portably(spec, shape, &lane, 1, shape.kind == Shape::Kind::batch ? 1 : launch.counts[job]);
    }
  }
};

Hasher hasher_on(const std::string& spec, const std::string& options) {
  return {spec::parse(spec), engine::settle(spec::parse(spec), options)};
}

// Runs a job on the function and on the portable backend, in place on equal random bytes.
void check_job(const Hasher& hasher, size_t size, const std::function<void(const Hasher&, uint8_t*)>& job) {
  INFO(hasher.text());
  Bytes actual = Random(size).bytes(size), expected = actual;
  job(hasher, actual.data());
  job(Hasher(hasher.spec(), engine::settle(hasher.spec(), "backend=portable")), expected.data());
  CHECK((actual == expected));
}

void digest_fixed(const Hasher& hasher, const uint8_t* data, size_t size, size_t count, uint8_t* out) {
  const hashjit_part part{.data = data, .size = size, .stride = size};
  hash_batch(hasher, engine::plain_batch({&part, 1}, count, engine::digest_cut(hasher.spec()), out));
}

void check_batch(const Hasher& hasher, size_t size, size_t count) {
  INFO(count, " messages of ", size, " bytes");
  const size_t digest_size = hasher.spec().digest_size();
  check_job(hasher, count * (size + digest_size), [&](const Hasher& each, uint8_t* bytes) {
    digest_fixed(each, bytes, size, count, size >= digest_size ? bytes : bytes + count * size);
  });
}

// A chain or a batch, with counters that are about to wrap.
void check_layout(const Hasher& hasher, const Shape& shape, size_t count, unsigned most_iterations) {
  INFO(to_string(shape));
  Random random(count);
  const Bytes midstates = random.bytes(shape.midstates_size(hasher.spec()) + shape.secret_size());
  const Bytes inputs = random.bytes(count * shape.input_size());
  std::vector<uint64_t> counters, iterations;
  for (size_t i = 0; i < count; ++i) {
    counters.push_back((random.next() | ~uint64_t{0} >> 8 * (i % 8)) - i % 5);
    iterations.push_back(i % 7 == 1 ? 0 : random.between(1, most_iterations));
  }
  const engine::JobInputs jobs = {midstates.data(), inputs.data(), counters.data()};
  check_job(hasher, count * hasher.spec().digest_size(), [&](const Hasher& each, uint8_t* out) {
    const auto ladder = each.ladder_for(shape);
    if (shape.kind != Shape::Kind::batch)
      return (void)run_chains(each, *ladder, {out, iterations.data(), count, jobs});
    engine::digest_layout(each, *ladder, jobs, count, out);
  });
}

void check_every_job(const Hasher& hasher, Random& random, unsigned most_iterations = 200) {
  const size_t block = hasher.spec().block_size();
  for (const size_t size : {size_t{0}, size_t{1}, block * 7 / 8 - 1, block * 7 / 8, block, 21 * block - 3})
    check_batch(hasher, size, 70);
  check_batch(hasher, 300 * block, 1);
  check_layout(hasher, Shape::chain(), 70, most_iterations);
  Shape layout;
  do {
    layout = codegen::parse_shape(hasher.spec(), random_layout(random, hasher.spec()));
  } while (codegen::block_count(hasher.spec(), layout) > codegen::max_shape_blocks);
  check_layout(hasher, layout, 70, most_iterations / 5);
}

void chain(const Hasher& hasher, Bytes& values, uint64_t iterations) {
  const std::vector<uint64_t> counts(values.size() / hasher.spec().digest_size(), iterations);
  run_chains(hasher, hasher.ladder(Hasher::Use::chain), {values.data(), counts.data(), counts.size()});
}

}  // namespace

TEST_CASE("work goes in pieces that fit a small device") {
  Random random(1);
  for (int i = 0; i < 12; ++i) {
    StandIn device(2048);
    size_t largest = 0;
    device.after_launch = [&](const Launch& launch) {
      largest = std::max({largest, launch.states.size(), launch.inputs.size(), launch.outputs.size()});
    };
    check_every_job(device.hasher(random_spec(random)), random);
    CHECK(largest == 2048);
  }
  StandIn device(4096);
  check_batch(device.hasher("md5"), 20, 70000);  // enough for a kernel of their size
}

TEST_CASE("the states of random programs fit a small device too") {
  Random random(4);
  for (unsigned index = 1; index < 32; index += 4) {
    StandIn device(2048);
    device.after_launch = [](const Launch& launch) { REQUIRE(launch.states.size() <= 2048); };
    check_every_job(device.hasher(program_text(index)), random, 10);
  }
}

TEST_CASE("a device squeezes a sponge, marks a last block, and takes one chunk of a tree") {
  StandIn device(2048);
  for (const char* text :
       {"ascon-hash256,rounds=2", "sha3-256,rounds=2", "blake2b,rounds=1", "blake3,rounds=1"}) {
    const Hasher hasher = device.hasher(text);
    for (const size_t size : {0, 1, 128, 129, 136, 1024}) check_batch(hasher, size, 70);
    check_layout(hasher, Shape::chain(), 70, 10);
  }
  CHECK(mentions(failure([&] { check_batch(device.hasher("blake3"), 1025, 70); }), "one chunk of a tree"));
}

TEST_CASE("a device unrolls a long layout of up to 16 blocks, and refuses more") {
  StandIn device(4096);
  const Hasher hasher = device.hasher("md5");
  check_layout(hasher, Shape::fixed(1015), 9, 1);
  const char* const cause =
      "a kernel on a device unrolls every block: the layout has 17 blocks with its padding, and 16 is the "
      "most";
  CHECK_THROWS_WITH_AS((void)hasher.layout_ladder(Shape::fixed(1016)), cause, codegen::Unsupported);
  CHECK_THROWS_WITH_AS((void)hasher.device_kernel(Shape::fixed(1016)), cause, codegen::Unsupported);
}

TEST_CASE("a device refuses a user's layout with a secret") {
  StandIn device(4096);
  const Hasher hasher = device.hasher("md5");
  const Shape shape = codegen::parse_shape(hasher.spec(), "layout:secret=4,input=4");
  CHECK(mentions(failure([&] { (void)hasher.layout_ladder(shape); }), "can't keep a layout's secret"));
}

TEST_CASE("launches stay short on a slow device") {
  StandIn device(4096);
  uint32_t longest = 0;
  device.after_launch = [&](const Launch& launch) { longest = std::max(longest, launch.counts[0]); };
  device.seconds_an_iteration = 0.003;
  Bytes value(16);
  chain(device.hasher("md5"), value, 400);
  CHECK(longest == 17);
}

TEST_CASE("a device that fails midway leaves values and messages as they were") {
  StandIn device(256);
  const Hasher hasher = device.hasher("md5");
  int launches = 0;
  device.after_launch = [&](const Launch&) {
    if (++launches % 6 == 0) throw std::runtime_error("lost");
  };
  const Bytes before = Random(1).bytes(size_t{16} * 64);
  Bytes bytes = before;
  CHECK(failure([&] { chain(hasher, bytes, 3); }) == "lost");
  CHECK(failure([&] { digest_fixed(hasher, bytes.data(), 16, 64, bytes.data()); }) == "lost");
  CHECK((bytes == before));
}

TEST_CASE("a hash keeps its device's kernels when the cache has lost them") {
  StandIn device(4096);
  const Hasher hasher = device.hasher("md5");
  CHECK(hasher.device_kernel(Shape::chain()));
  for (size_t size = 1; size <= engine::cached_ladders; ++size) CHECK(hasher.ladder_for(Shape::fixed(size)));
  CHECK(hasher.device_kernel(Shape::chain()));
  CHECK(device.compiled == 1);
}

TEST_CASE("a hash with more shapes on its device than it can hold finds the others in the cache") {
  StandIn device(4096);
  const Hasher hasher = device.hasher("md5");
  constexpr size_t sizes = 20;
  for (size_t i = 0; i < 2 * sizes; ++i) check_layout(hasher, Shape::fixed(16 + i % sizes), 3, 1);
  CHECK(device.compiled == sizes);
}

TEST_CASE("a device's wrong kernel is never used") {
  StandIn device(4096);
  device.after_launch = [](const Launch& launch) { launch.outputs.back() ^= 1; };
  Bytes value(16);
  CHECK(failure([&] { chain(device.hasher("md5"), value, 1); }) ==
        "the kernel on the device stand-in disagrees with the portable implementation");
}

TEST_CASE("OpenCL hashes chains and batches") {
  if (!has_opencl("chains and batches on OpenCL")) {
    CHECK(mentions(failure([] { compile("md5", {.backend = "opencl"}); }), "opencl: it is not built in"));
    CHECK(mentions(failure(devices), "it is not built in"));
    return;
  }
  Random random(2);
  check_every_job(hasher_on("sha256,rounds=17,digest_bits=61", "backend=opencl"), random);
  const Hash hash = compile("sha256,rounds=17,digest_bits=61", {.backend = "opencl"});
  CHECK(mentions(hash.explain("chain", Format::json), "of the device " + devices().front()));
  CHECK(!mentions(hash.explain("blocks"), "opencl"));
  CHECK(hash("abc") == compile(hash.spec())("abc"));
}

TEST_CASE("OpenCL serves a sponge and a BLAKE") {
  if (!has_opencl("other modes on OpenCL")) return;
  for (const char* text : {"ascon-hash256,rounds=2", "blake2s,rounds=1"})
    check_batch(hasher_on(text, "backend=opencl"), 128, 70);
}

SLOW_TEST_CASE("OpenCL serves every family, and more jobs than one piece holds") {
  if (!has_opencl("every family on OpenCL")) return;
  Random random(3);
  for (const char* spec : {"sha256", "sha512/224", "sha1", "md5", "ripemd160"})
    check_every_job(hasher_on(spec, "backend=opencl"), random);
  for (int i = 0; i < 3; ++i)
    check_every_job(hasher_on(random_spec(random, {.max_rounds = 40}), "backend=opencl"), random);
  check_batch(hasher_on("md5", "backend=opencl"), 33, 600000);
  check_layout(hasher_on("md5", "backend=opencl"), Shape::chain(), 600000, 2);
}

SLOW_TEST_CASE("OpenCL serves random programs") {
  if (!has_opencl("programs on OpenCL")) return;
  Random random(5);
  for (int i = 0; i < 2; ++i)
    check_every_job(hasher_on(random_program(random), "backend=opencl"), random, 10);
}

TEST_CASE("OpenCL verifies proofs, finds a bad segment, and can be cancelled") {
  if (!has_opencl("proofs on OpenCL")) return;
  const Hash hash = compile("md5", {.backend = "opencl"});
  std::string proof = hash.prove(Bytes(16), 300000, 30);
  CHECK(hash.verify(proof).iterations == 300000);

  const auto stop_once_begun = [](uint64_t done, uint64_t /*total*/) { return done == 0; };
  CHECK(mentions(failure([&] { (void)hash.verify(proof, {.progress = stop_once_begun}); }), "cancelled"));

  char& digit = proof[proof.rfind("\nend") - 1];
  digit = digit == '0' ? '1' : '0';
  CHECK(hash.verify(proof).bad_segment == 30);
}

TEST_CASE("threads share an OpenCL device") {
  if (!has_opencl("threads on OpenCL")) return;
  const Hasher hasher = hasher_on("md5", "backend=opencl");
  std::vector<Bytes> values(4, Random(1).bytes(size_t{16} * 50));
  {
    std::vector<std::jthread> threads;
    for (size_t i = 1; i < values.size(); ++i)
      threads.emplace_back([&, i] { chain(hasher, values[i], 3000); });
  }
  chain(hasher_on("md5", "backend=auto"), values[0], 3000);
  CHECK(std::ranges::count(values, values[0]) == 4);
}

TEST_CASE("a forked child is refused its parent's OpenCL, and still hashes on the CPU") {
  if (!has_opencl("OpenCL after fork")) return;
  const Hasher hasher = hasher_on("md5", "backend=opencl");
  Bytes value(16);
  chain(hasher, value, 5);
  const pid_t child = fork();
  if (child == 0) {
    Bytes other(16);
    const bool refused = mentions(failure([&] { chain(hasher, other, 5); }), "forked");
    chain(hasher_on("md5", "backend=auto"), other, 5);
    _exit(refused && other == value ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  check_layout(hasher, Shape::chain(), 3, 10);
}

TEST_CASE("the command lists and picks devices, and names a missing or failing one") {
  const Folder folder;
  const std::string chain = " hashjit chain -a md5,rounds=4 -n 3 " + std::string(32, '0');
  CHECK(folder.run(chain + " --device 1") ==
        "status 2: hashjit: device: only the backend opencl has devices\n");
  if (!has_opencl("choosing an OpenCL device")) return;
  const std::string on_device = chain + " --backend opencl",
                    refusal = "status 2: hashjit: can't use the backend opencl: ";
  CHECK(folder.run(on_device + " --device 99").starts_with(refusal + "there is no device 99: 1 is "));
  // An empty file hides any driver of NVIDIA's, which is found without the loader.
  const std::string hidden = "LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH OCL_ICD_VENDORS=$PWD/none";
  folder.write("libnvidia-opencl.so.1", "");
  CHECK(folder.run("mkdir none; " + hidden + on_device) == refusal + "no OpenCL driver is installed\n");
  CHECK(!mentions(folder.run(hidden + " hashjit list"), "opencl"));

  // PoCL alone, with two devices.
  const std::string pocl = "OCL_ICD_VENDORS=pocl.icd POCL_DEVICES='basic pthread' ";
  CHECK(mentions(folder.run(pocl + "hashjit list"), "\ndevice 2  "));
  const auto explain = [&](const std::string& number) {
    return folder.run(pocl + "hashjit explain -a md5,rounds=4 --shape chain --backend opencl --device " +
                      number);
  };
  CHECK(mentions(explain("1"), "of the device basic"));
  CHECK(!mentions(explain("2"), "of the device basic"));
  CHECK(folder.run(pocl + on_device + " --device 2") == folder.run(chain));
  const std::string broken = folder.run(pocl + "POCL_EXTRA_BUILD_FLAGS=-Dcounts=1" + on_device);
  CHECK(broken.starts_with("status 2: "));
  CHECK(mentions(broken, "failed to compile a kernel: error"));
}
