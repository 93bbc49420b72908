// Other people's compilers and simulators take the emitted texts, and get the portable implementation's
// results.
#include <dlfcn.h>

#include "codegen/outputs/common.hpp"
#include "codegen/outputs/outputs.hpp"
#include "codegen/outputs/pipeline.hpp"
#include "codegen/passes/passes.hpp"
#include "spec/message.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/kernel_cases.hpp"
#include "tests/support/program_cases.hpp"
#include "tests/support/sized_program.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::codegen;
using namespace hashjit::test;
using std::to_string;

const std::vector<std::string> awkward_names = {
    "9lives", "int", "module", "kernel", "a.b/c-d", "atomic", "__x__", "-", "//", "_1", std::string(60, 'n')};

// The shape's function as a KernelFunction of one lane.
std::string lane_adapter(const KernelCase& kernel) {
  const Program program = lower(kernel.spec, kernel.shape);
  std::string arguments;
  for (const Field field : all_fields) {
    if (program.region(field).size != 0) arguments += "lane[" + to_string(static_cast<int>(field)) + "], ";
  }
  const std::string head = "void " + identifier(kernel.spec) + "_lane(uint8_t **lane, uint64_t count)";
  return head + ";\n" + head + " { " + function_name(kernel.spec, kernel.shape) + "(" + arguments +
         "count); }\n";
}

void check_functions(void* library, const KernelCase& kernel) {
  INFO(kernel.text());
  const auto find = [&](const char* suffix) {
    void* const symbol = dlsym(library, (identifier(kernel.spec) + suffix).c_str());
    REQUIRE(symbol != nullptr);
    return symbol;
  };
  const auto digest = reinterpret_cast<void (*)(const void*, size_t, uint8_t*)>(find("_digest"));
  Random random(1);
  const Guarded out(Bytes(kernel.spec.digest_size()), Guarded::Edge::back);
  for (size_t size = 0; size <= 3 * kernel.spec.block_size(); ++size) {
    const Guarded message(random.bytes(size), Guarded::Edge::back);
    digest(size == 0 ? nullptr : message.data(), size, out.data());
    REQUIRE(spec::to_hex(out.bytes()) == spec::to_hex(portable_digest(kernel.spec, message.bytes())));
  }
  // A tree has chunks of 1,024 bytes.
  for (const size_t size : {1024, 1025, 2048, 5121}) {
    const Bytes message = random.bytes(size);
    digest(message.data(), size, out.data());
    REQUIRE(spec::to_hex(out.bytes()) == spec::to_hex(portable_digest(kernel.spec, message)));
  }
  for (const uint64_t count : {1, 3}) {
    const Workload work(kernel, count, count);
    engine::call_generated(reinterpret_cast<KernelFunction>(find("_lane")), work.lanes().data(), count);
    REQUIRE(work.outputs() == portable_outputs(kernel, count, count));
  }
}

// All in one file, which also shows that texts with different names don't collide.
void check_c(const std::vector<KernelCase>& kernels, const std::string& level) {
  const Folder folder;
  std::string source;
  for (const KernelCase& kernel : kernels) source += emit_c(kernel.spec, kernel.shape) + lane_adapter(kernel);
  folder.write("all.c", source);
  for (const std::string& compiler : {find_tool("emitted C under gcc", {"gcc"}),
                                      find_tool("emitted C under clang", {"clang-19", "clang"})}) {
    if (compiler.empty()) continue;
    INFO(compiler);
    REQUIRE(
        folder.run(
            compiler + " -std=c11 " + level +
            " -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wmissing-prototypes -shared -fPIC all.c -o " +
            compiler + ".so") == "");
    void* const library = dlopen(folder.path(compiler + ".so").c_str(), RTLD_NOW);
    REQUIRE(library != nullptr);
    for (const KernelCase& kernel : kernels) check_functions(library, kernel);
    dlclose(library);
  }
}

std::vector<KernelCase> random_kernels(uint64_t seed, size_t count, unsigned max_rounds) {
  Random random(seed);
  std::vector<KernelCase> kernels;
  while (kernels.size() < count) {
    const spec::Spec spec = spec::parse(random_spec(random, {.max_rounds = max_rounds}) + ",name=case" +
                                        to_string(kernels.size()));
    kernels.push_back({spec, random_shape(random, spec)});
  }
  return kernels;
}

std::vector<KernelCase> program_kernels(uint64_t seed, size_t count) {
  Random random(seed);
  std::vector<KernelCase> kernels;
  while (kernels.size() < count) {
    kernels.push_back(program_with_shape(random));
    kernels.back().spec.name = "program" + to_string(kernels.size());
  }
  return kernels;
}

// Blocks go in on consecutive clocks, with a gap. Each result must come out on its own clock, and no other.
void check_verilog(const std::string& text, unsigned stages, bool precompute) {
  INFO(text, " in ", stages, " stages, pre-computation ", precompute);
  const spec::Spec spec = spec::parse(text);
  const std::string state_bits = to_string(8 * spec.state_size()),
                    block_bits = to_string(8 * spec.block_size());
  std::string bench =
      "module bench;\nreg clk = 0, rst = 1, valid = 1; integer now = 0; wire ready;\nreg [" + state_bits +
      "-1:0] state; reg [" + block_bits + "-1:0] block; wire [" + state_bits + "-1:0] out;\n" +
      identifier(spec) +
      "_core core(.clk(clk), .rst(rst), .in_valid(valid), .in_state(state), .in_block(block), "
      ".out_valid(ready), .out_state(out));\n"
      "task tick; begin #1 clk = 1; #1 clk = 0; now = now + 1;\n"
      "if (ready !== 0) $display(\"%0d %h\", now, out); end endtask\n"
      "initial begin tick; rst = 0; now = 0;\n";
  std::string expected;
  Random random(stages);
  for (unsigned clock = 0; clock < 6; ++clock) {
    Bytes state = random.bytes(spec.state_size());
    const Bytes block = random.bytes(spec.block_size());
    const bool valid = clock != 3;
    bench += "valid = " + to_string(valid) + "; state = " + state_bits + "'h" + spec::to_hex(state) +
             "; block = " + block_bits + "'h" + spec::to_hex(block) + "; tick;\n";
    spec::compress(spec, state.data(), block.data(), 1);
    if (valid) expected += to_string(clock + stages) + " " + spec::to_hex(state) + "\n";
  }
  bench += "valid = 0; repeat (" + to_string(stages + 2) + ") tick; end\nendmodule\n";

  const Folder folder;
  folder.write("core.v", emit_verilog(spec, stages, precompute));
  folder.write("bench.v", bench);
  CHECK(folder.run("iverilog -g2001 -Wall core.v bench.v -o bench && vvp -n bench") == expected);
}

bool has_icarus(const std::string& what) { return !find_tool(what, {"iverilog"}).empty(); }

}  // namespace

TEST_CASE("any name gives an identifier") {
  const auto named = [](const std::string& name) {
    return identifier(spec::parse("md5,rounds=2,name=" + name));
  };
  CHECK(named("a.b/c-d") == "a_b_c_d");
  CHECK(named("9lives") == "hash_9lives");
  CHECK(named("__x__") == "x");
  CHECK(named("//") == "hash");
  CHECK(identifier(spec::parse("SHA-512/256")) == "sha512_256");
  CHECK(identifier(spec::parse("sha256,rounds=20")) == "sha256_rounds_20");
  CHECK(identifier(spec::parse("md5,iv=11111111:22222222:33333333:44444444,digest_bits=9")) == "md5_variant");
}

TEST_CASE("an emitted function is named after its shape") {
  const spec::Spec md5 = spec::parse("md5");
  CHECK(function_name(md5, Shape::blocks()) == "md5_blocks");
  CHECK(function_name(md5, Shape::fixed(3)) == "md5_batch");
  CHECK(function_name(md5, Shape::chain()) == "md5_chain");
  CHECK(function_name(md5, Shape::pbkdf2(md5)) == "md5_pbkdf2");
}

TEST_CASE("compilers take every text, whatever the name") {
  const std::string clang = find_tool("names in C and OpenCL", {"clang-19", "clang"});
  const bool icarus = has_icarus("names in Verilog");
  const Folder folder;
  for (const std::string& name : awkward_names) {
    INFO(name);
    const std::string text = "md5,rounds=2,name=" + name;
    folder.write("text.c", "#include <stdatomic.h>\n" + emit_c(spec::parse(text)));
    folder.write("text.cl", emit_opencl(spec::parse(text), Shape::chain()));
    if (!clang.empty())
      CHECK(folder.run(clang + " -fsyntax-only -Wall -Wreserved-identifier -cl-std=CL1.2 text.cl && " +
                       clang + " -fsyntax-only -Wall -Wreserved-identifier text.c") == "");
    if (icarus) check_verilog(text, 1, true);
  }
}

TEST_CASE("emitted C computes short random specs and shapes") { check_c(random_kernels(1, 12, 18), "-O1"); }

SLOW_TEST_CASE("emitted C computes the catalogue, and long random specs") {
  std::vector<KernelCase> kernels;
  for (const std::string& name : spec::catalogue_names()) {
    if (spec::parse(name).needs_argument()) {
      CHECK(mentions(failure([&] { (void)emit_c(spec::parse(name)); }), "needs the argument 'key'"));
      continue;
    }
    // Keccak takes seconds to optimise. The sponges share two permutations, so two of them run every round.
    const bool repeats_rounds = spec::parse(name).mode().kind() == spec::Mode::Kind::sponge &&
                                name != "sha3-256" && name != "ascon-hash256";
    kernels.push_back({spec::parse(repeats_rounds ? name + ",rounds=1" : name), Shape::blocks()});
  }
  check_c(kernels, "-O2");
  check_c(random_kernels(2, 40, 140), "-O0");
}

TEST_CASE("emitted C computes each mode") {
  std::vector<KernelCase> kernels;
  for (const char* text :
       {"sha3-256,rounds=2", "ascon-hash256,rounds=2,digest_bits=201", "blake2s,rounds=1", "blake2b,rounds=1",
        "blake3,rounds=1", "sha512-224,rounds=2", "sha1,first_round=19,rounds=2,feed_forward=0"})
    kernels.push_back({spec::parse(text), Shape::chain()});
  std::string without_length = program_of(16, 20, 16);
  without_length.replace(without_length.find("length_words=1"), 14, "length_words=0");
  kernels.push_back({spec::parse(without_length), Shape::chain()});
  check_c(kernels, "-O0");
  CHECK(mentions(failure([] { (void)emit_c(spec::parse("blake3,digest_bits=264")); }), "at most 256 bits"));
}

TEST_CASE("emitted C computes random programs") { check_c(program_kernels(1, 4), "-O0"); }

SLOW_TEST_CASE("emitted C computes more random programs") { check_c(program_kernels(2, 24), "-O0"); }

TEST_CASE("a core takes a block on every clock") {
  if (!has_icarus("the Verilog cores")) return;
  check_verilog("sha256-90r", 90, true);
  for (const bool precompute : {true, false}) {
    check_verilog("sha1", 4, precompute);
    check_verilog("sha256", 4, precompute);
  }
  check_verilog("md5", 64, true);
  check_verilog("ripemd160", 20, true);
  check_verilog("sha512", 40, true);
  check_verilog("sha3-256,rounds=2", 2, true);
  check_verilog("blake2s,rounds=2", 4, true);
  check_verilog("blake3,rounds=2", 3, false);
  check_verilog("sm3,first_round=14,rounds=4,feed_forward=0", 5, true);
}

SLOW_TEST_CASE("random specs make right cores, also with more stages than adders") {
  if (!has_icarus("the Verilog cores of random specs")) return;
  Random random(3);
  for (int i = 0; i < 40; ++i) {
    const std::string text = random_spec(random, {.max_rounds = i % 2 == 0 ? 4U : 70U});
    check_verilog(text, random.between(1, 40), i % 4 < 2);
  }
}

SLOW_TEST_CASE("random programs make right cores") {
  if (!has_icarus("the Verilog cores of random programs")) return;
  Random random(4);
  for (unsigned i = 0; i < 24; ++i) check_verilog(program_text(i), random.between(1, 12), i % 3 != 0);
}

TEST_CASE("pre-computation takes one adder level from a stage of one round") {
  const auto levels = [](const char* name, bool precompute) {
    const spec::Spec spec = spec::parse(name);
    const Program program = lower(spec, Shape::blocks());
    // The last stage adds the state.
    return cut_into_stages(precompute ? balance(program) : program, spec.rounds + 1).stage_depth;
  };
  CHECK(levels("sha1", false) == 3);
  CHECK(levels("sha1", true) == 2);
  CHECK(levels("sha256", false) == 4);
  CHECK(levels("sha256", true) == 3);
}

TEST_CASE("no stage is deeper than its share") {
  const Program program = balance(lower(spec::parse("sha256"), Shape::blocks()));
  for (const unsigned stages : {1, 2, 4, 7, 64, 500}) {
    const Pipeline pipeline = cut_into_stages(program, stages);
    CHECK(pipeline.stage_depth == (pipeline.depth + stages - 1) / stages);
  }
}

TEST_CASE("emit prints each text, and refuses flags that it would ignore") {
  const Folder folder;
  const spec::Spec md5 = spec::parse("md5");
  const auto emit = [&](const std::string& flags) { return folder.run("hashjit emit -a md5 --as " + flags); };
  CHECK(emit("c") == emit_c(md5));
  CHECK(emit("opencl --shape chain") == emit_opencl(md5, Shape::chain()));
  CHECK(emit("verilog --stages 4") == emit_verilog(md5, 4, true));
  CHECK(emit("verilog --stages 4 --no-precompute") == emit_verilog(md5, 4, false));
  CHECK(emit("verilog") == emit_verilog(md5, 65, true));
  CHECK(emit("cnf") == emit_cnf(md5));
  CHECK(emit("cnf --shape chain") == "status 2: hashjit: --as cnf has only the shape blocks\n");
  CHECK(emit("cnf --stages 4") == "status 2: hashjit: --stages and --no-precompute are for --as verilog\n");
  const std::string range = "status 2: hashjit: --stages needs a decimal number from 1 to 4096, not ";
  CHECK(emit("verilog --stages 0") == range + "'0'\n");
  CHECK(emit("verilog --stages 4097") == range + "'4097'\n");
  CHECK_THROWS_WITH(emit_verilog(md5, 4097, true), "a pipeline has 1 to 4096 stages, not 4097");
  CHECK(emit("verilog --stages 4 --shape chain") ==
        "status 2: hashjit: --as verilog has only the shape blocks\n");
  CHECK(emit("c --stages 4") == "status 2: hashjit: --stages and --no-precompute are for --as verilog\n");
  for (const std::string flag : {"--device", "--threads"}) {
    CHECK(emit("c " + flag + " 1").starts_with("status 2: "));
    CHECK(folder.run("hashjit audit " + flag + " 1").starts_with("status 2: "));
  }
  CHECK(emit("c --lanes 4") ==
        "status 2: hashjit: --arch, --backend and --lanes are for --as asm, bin and ir\n");
}
