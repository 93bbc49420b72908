// The forms of OpenCL C that suit a GPU. A CPU's driver forgives a word that isn't aligned, and a read beyond
// a buffer, so the kernels also run here as C, where either is fatal.
#include <dlfcn.h>

#include <hashjit/hashjit.hpp>

#include "codegen/outputs/outputs.hpp"
#include "tests/outputs/tools.hpp"
#include "tests/support/kernel_cases.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::test;
using codegen::Shape;

// AMD's rotation is here as its extension defines it, since no driver for a CPU has it.
constexpr const char* opencl_in_c = R"(#include <stddef.h>
#include <stdint.h>
typedef uint8_t uchar;
typedef uint32_t uint;
typedef uint64_t ulong;
typedef uchar uchar4 __attribute__((ext_vector_type(4)));
typedef uchar uchar8 __attribute__((ext_vector_type(8)));
size_t work_item;
#define __global
#define __kernel
#define get_global_id(dimension) work_item
#define READ(type, p) ({ type read; __builtin_memcpy(&read, p, sizeof read); read; })
#define AS(type, x) ({ const __auto_type bits = (x); READ(type, &bits); })
#define WRITE(x, p) ({ const __auto_type written = (x); __builtin_memcpy(p, &written, sizeof written); })
#define as_uint(x) AS(uint, x)
#define as_ulong(x) AS(ulong, x)
#define as_uchar4(x) AS(uchar4, x)
#define as_uchar8(x) AS(uchar8, x)
#define vload4(zero, p) READ(uchar4, p)
#define vload8(zero, p) READ(uchar8, p)
#define vstore4(x, zero, p) WRITE(x, p)
#define vstore8(x, zero, p) WRITE(x, p)
#define upsample(high, low) ((ulong)(high) << 32 | (low))
#define cl_amd_media_ops
#define amd_bitalign(high, low, n) ((uint)(upsample(high, low) >> ((n) & 31)))
)";

struct FormCase {
  KernelCase kernel;
  bool multiplier;
};

// Each hash's digest or state has another alignment.
std::vector<FormCase> every_form() {
  std::vector<FormCase> cases;
  for (const std::string hash :
       {"sha256,rounds=3", "md5,rounds=16,digest_bits=61", "sha512/224,rounds=3", "ascon-hash256,rounds=1"}) {
    for (const char* shape : {"blocks", "chain", "pbkdf2", "fixed:16", "fixed:13",
                              "layout:const=00,input=8,counter=5be/secret=9,digest"}) {
      if (hash.starts_with("ascon") && shape == std::string("pbkdf2")) continue;
      for (const bool multiplier : {false, true}) {
        const spec::Spec spec = spec::parse(hash + ",name=case" + std::to_string(cases.size()));
        cases.push_back({{spec, codegen::parse_shape(spec, shape), {.width = 3}}, multiplier});
      }
    }
  }
  return cases;
}

// `gap` is the bytes between one job's input and the next's.
void check_work_items(void* library, const FormCase& form, size_t gap) {
  const KernelCase& kernel = form.kernel;
  INFO(kernel.text(), ", multiplier ", form.multiplier, ", gap ", gap);
  const uint32_t count = kernel.shape.kind == Shape::Kind::batch ? 1 : 2;
  const Workload work(kernel, count, gap);
  const std::vector<codegen::Lane>& lanes = work.lanes();
  const auto jobs = static_cast<uint32_t>(lanes.size());
  const auto size = static_cast<size_t>(lanes[1].input - lanes[0].input);
  const auto stride = static_cast<uint32_t>(size + gap);
  const Guarded inputs(Bytes(jobs * (size + gap) - gap), Guarded::Edge::back);
  for (size_t job = 0; job < jobs; ++job) std::copy_n(lanes[job].input, size, inputs.data() + job * stride);

  void* const entry = dlsym(library, codegen::function_name(kernel.spec, kernel.shape).c_str());
  REQUIRE(entry != nullptr);
  const auto call = [&](auto... arguments) {
    reinterpret_cast<void (*)(decltype(arguments)...)>(entry)(arguments...);
  };
  const std::vector<uint32_t> counts(jobs, count);
  const bool shares_state =
      kernel.shape.kind == Shape::Kind::batch || kernel.shape.kind == Shape::Kind::chain;
  for (size_t job = 0; job < jobs; ++job) {
    *static_cast<size_t*>(dlsym(library, "work_item")) = job;
    const auto run = [&](auto... one) {
      call(lanes[shares_state ? job : 0].state, inputs.data(), lanes[0].counter, lanes[0].output,
           counts.data(), jobs, stride, one...);
    };
    if (form.multiplier) {
      run(uint32_t{1});
    } else {
      run();
    }
  }
  CHECK(work.outputs() == portable_outputs(kernel, count, gap));
}

}  // namespace

TEST_CASE("both forms of every kernel keep words aligned, and stay inside their buffers") {
  const std::string clang = find_tool("OpenCL kernels as C", {"clang-19", "clang"});
  if (clang.empty()) return;
  const std::vector<FormCase> cases = every_form();
  std::string source = opencl_in_c;
  for (const auto& [kernel, multiplier] : cases)
    source += codegen::emit_opencl(kernel.spec, kernel.shape, multiplier);
  const Folder folder;
  folder.write("all.c", source);
  REQUIRE(folder.run(clang +
                     " -w -fsanitize=alignment -fsanitize-trap=alignment -shared -fPIC all.c -o all.so") ==
          "");
  void* const library = dlopen(folder.path("all.so").c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  for (const FormCase& form : cases) {
    for (const size_t gap : {0, 1}) check_work_items(library, form, gap);
  }
  dlclose(library);
}

TEST_CASE("only a kernel that adds on the multiplier takes an eighth argument") {
  const Folder folder;
  const std::string emit = "hashjit emit -a sha256,rounds=4 --shape chain --as ";
  CHECK(mentions(folder.run(emit + "opencl"), "uint input_stride)"));
  const std::string text = folder.run(emit + "opencl --multiplier");
  CHECK(mentions(text, "uint input_stride, uint one)"));
  CHECK(mentions(text, " * one) + "));
  CHECK(folder.run(emit + "c --multiplier") == "status 2: hashjit: --multiplier is for --as opencl\n");
}

TEST_CASE("the option multiplier gives a device other kernels, with the same results") {
  CHECK(
      mentions(failure([] { compile("md5", {.backend = "auto,multiplier=1"}); }), "only the backend opencl"));
  if (!has_opencl("the multiplier on OpenCL")) return;
  CHECK(mentions(failure([] { compile("md5", {.backend = "opencl,multiplier=2"}); }), "multiplier"));
  const Bytes messages = Random(1).bytes(size_t{37} * 70);
  for (const char* spec : {"sha256,rounds=17,digest_bits=61", "sha512/224,rounds=9"}) {
    INFO(spec);
    const Hash hash = compile(spec, {.backend = "opencl,multiplier=1"});
    const Hash portable = compile(spec, {.backend = "portable"});
    Bytes actual(70 * hash.digest_size());
    Bytes expected = actual;
    hash.digest_fixed(messages, 37, actual);
    portable.digest_fixed(messages, 37, expected);
    CHECK((actual == expected));
    // To explain a kernel, the library compiles it and checks it against the portable code.
    for (const char* shape : {"chain", "layout:input=37,counter=5be"})
      CHECK(mentions(hash.explain(shape, Format::json), "with multiplier=1"));
  }
  const Hash plain = compile("sha256,rounds=17,digest_bits=61", {.backend = "opencl,multiplier=0"});
  CHECK(!mentions(plain.explain("chain", Format::json), "multiplier=1"));
}
