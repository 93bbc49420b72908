// Options, the environment, and arguments that the C interface must refuse without writing.
#include "runtime/cpu.hpp"
#include "tests/engine/support.hpp"

#ifdef __aarch64__
#include <sys/auxv.h>

// Debian 12's qemu has DIT, but lists it only in its ID register. The linker puts this in place of
// `getauxval`.
extern "C" unsigned long __real_getauxval(unsigned long type);
extern "C" unsigned long __wrap_getauxval(unsigned long type) {
  const unsigned long value = __real_getauxval(type);
  if (type != AT_HWCAP || (value & HWCAP_CPUID) == 0) return value;
  uint64_t features = 0;
  asm("mrs %0, id_aa64pfr0_el1" : "=r"(features));
  return (features >> 48 & 15) != 0 ? value | HWCAP_DIT : value;
}
#endif

namespace hashjit::test {
namespace {

std::string compiling(const char* spec, const char* options) {
  hashjit_hash* hash = nullptr;
  const int status = hashjit_compile(spec, options, &hash);
  CHECK((hash != nullptr) == (status == HASHJIT_OK));
  hashjit_free(hash);
  return status == HASHJIT_OK ? "compiled" : failure(status);
}

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("options") {
  CHECK(compiling("sha256", nullptr) == "compiled");
  CHECK(compiling("sha256", " ") == "compiled");
  CHECK(compiling("base = \"sha256\"\nrounds = 90\n", "backend = Scalar, lanes=16 ,threads=0") == "compiled");
  CHECK(compiling("sha256", "compile=soon") == "2: compile: expected eager or lazy, not 'soon'");
  CHECK(compiling("sha256", "lane=2") == "2: unknown option 'lane'; did you mean 'lanes'?");
  CHECK(compiling("sha256", "lanes") == "2: 'lanes' is not KEY=VALUE");
  CHECK(compiling("sha256", "lanes=1,lanes=2") == "2: lanes: is given twice");
  CHECK(compiling("sha256", "threads=-1") == "2: threads: '-1' is not a number from 0 to 1024");
  CHECK(compiling("sha256", "threads=1025") == "2: threads: '1025' is not a number from 0 to 1024");
  CHECK(compiling("sha256", "backend=sha_ni") == "2: unknown backend 'sha_ni'; did you mean 'sha-ni'?");
  CHECK(compiling("sha256", std::string(70000, ' ').c_str()) == "2: the options' text is longer than 64 KiB");
  CHECK(compiling("sha256,rounds=0", nullptr).starts_with("2: "));
  CHECK(compiling(nullptr, nullptr) == "2: spec is null");
  CHECK(failure([] {
          compile(std::string_view("sha256\0x", 8));
        }).starts_with("2: the text holds a zero byte"));
}

TEST_CASE("a named backend is never replaced") {
  const std::vector<std::string> running = backends();
  CHECK(running.front() == "portable");
  for (const std::string name :
       {"scalar", "sse", "avx", "avx2", "avx512", "neon", "sha-ni", "arm-sha", "llvm", "opencl"}) {
    const std::string result = compiling("sha256", ("backend=" + name).c_str());
    INFO(result);
    CHECK(result.starts_with(
        std::ranges::count(running, name) != 0 ? "compiled" : "3: can't use the backend " + name + ": "));
  }
  CHECK(compiling("md5", "backend=sha-ni").starts_with("3: "));
  CHECK(compiling("md5", "backend=arm-sha").starts_with("3: "));
}

TEST_CASE("HASHJIT_BACKEND is the default, and an option overrides it") {
  {
    const Environment variable("HASHJIT_BACKEND", "portable");
    CHECK(mentions(compile("sha256").explain("chain"), "portable"));
    CHECK(!mentions(compile("sha256", {.backend = "auto"}).explain("chain"), "portable"));
  }
  {
    const Environment variable("HASHJIT_BACKEND", "sha-ni");
    CHECK(compiling("md5", nullptr).starts_with("3: HASHJIT_BACKEND: can't use the backend sha-ni: "));
  }
  const Environment variable("HASHJIT_BACKEND", "fastest");
  CHECK(compiling("sha256", nullptr).starts_with("2: HASHJIT_BACKEND: unknown backend 'fastest'"));
}

TEST_CASE("HASHJIT_DISABLE hides features and those that build on them") {
  using enum runtime::Feature;
  const runtime::Features everything = runtime::all_features();
  using Names = std::vector<std::string_view>;
  CHECK((usable_features(everything) == everything));
  CHECK(names_of(usable_features(everything, {avx, arm_sha})) ==
        Names{"bmi", "sse", "sha-ni", "neon", "arm-sha3"});
  CHECK(names_of(usable_features(everything, {sse, neon})) == Names{"bmi"});
  {
    const Environment variable("HASHJIT_DISABLE", "SSE, bmi,neon");
    const std::vector<std::string> running = backends();
    for (const char* hidden : {"sse", "avx", "avx2", "avx512", "sha-ni", "neon", "arm-sha"})
      CHECK(std::ranges::count(running, hidden) == 0);
    const Subject s = subject("sha256", "blocks");
    CHECK(mentions(s.hash.explain("blocks", Format::json), "\"backend\": \"scalar\""));
    CHECK(copy_of(s.hash("abc")) == s.expected("abc"));
  }
  const Environment variable("HASHJIT_DISABLE", "avx2,shani");
  CHECK(compiling("sha256", nullptr) ==
        "2: HASHJIT_DISABLE: unknown feature 'shani'; did you mean 'sha-ni'?");
}

TEST_CASE("explain covers the usual shapes") {
  const Hash hash = compile("SHA-256,rounds=90");
  const std::string text = hash.explain();
  for (const char* part : {"sha256,rounds=90", "\nblocks (", "\nfixed:64 (", "\nchain (", "\npbkdf2 (",
                           "reason for the plan", "bytes of code  compile ms"}) {
    CHECK(mentions(text, part));
  }
  CHECK(failure([&] { (void)hash.explain("tree"); }).starts_with("2: 'tree': expected the shape"));
}

TEST_CASE("null pointers and sizes that overflow are refused, and nothing is written") {
  const Hash sha256 = compile("sha256");
  const hashjit_hash* const hash = sha256.handle();
  Bytes buffer(128, 7);
  uint8_t* const out = buffer.data();
  const char* const text = "0123456789";
  const std::array<const void*, 2> data = {text, nullptr};
  const std::array<size_t, 2> sizes = {3, 1}, huge = {SIZE_MAX, 1};
  const std::array<uint64_t, 2> counts = {1, 1};
  constexpr size_t many = SIZE_MAX / 16;

  CHECK(failure(hashjit_digest(nullptr, text, 1, out)) == "2: hash is null");
  CHECK(failure(hashjit_digest(hash, nullptr, 1, out)) == "2: data is null");
  CHECK(failure(hashjit_digest(hash, text, SIZE_MAX, out)) == "2: data has a size that overflows");
  CHECK(failure(hashjit_digest(hash, text, 1, nullptr)) == "2: out is null");
  CHECK(failure(hashjit_digest_many(hash, data.data(), sizes.data(), 2, out)) == "2: data[1] is null");
  CHECK(failure(hashjit_digest_many(hash, data.data(), huge.data(), 1, out)) ==
        "2: data[0] has a size that overflows");
  CHECK(failure(hashjit_digest_many(hash, data.data(), nullptr, 1, out)) == "2: the array of sizes is null");
  CHECK(failure(hashjit_digest_many(hash, data.data(), sizes.data(), many, out)) ==
        "2: out has a size that overflows");
  CHECK(failure(hashjit_digest_fixed(hash, text, many, 4, out)) == "2: data has a size that overflows");
  CHECK(failure(hashjit_digest_fixed(hash, text, 0, many, out)) == "2: out has a size that overflows");
  CHECK(failure(hashjit_digest_fixed(hash, out, 32, 2, out + 1)).starts_with("2: out overlaps the data"));
  CHECK(failure(hashjit_digest_fixed(hash, out, 31, 2, out)).starts_with("2: out can't replace messages"));
  CHECK(failure(hashjit_chain(hash, out, nullptr, 1)) == "2: iterations is null");
  CHECK(failure(hashjit_chain(hash, nullptr, counts.data(), 1)) == "2: values is null");
  CHECK(failure(hashjit_chain(hash, out, counts.data(), many)) == "2: values has a size that overflows");
  CHECK(failure(hashjit_compress(hash, out, 32, text, many)) == "2: blocks has a size that overflows");
  CHECK(failure(hashjit_compress(hash, nullptr, 32, out, 1)) == "2: state is null");
  CHECK(failure(hashjit_hmac(hash, nullptr, 1, text, 1, out)) == "2: key is null");
  CHECK(failure(hashjit_pbkdf2(hash, text, 1, nullptr, 1, 1, out, 32)) == "2: salt is null");
  CHECK(failure(hashjit_pbkdf2(hash, text, 1, text, 1, 0, out, 32)) ==
        "2: PBKDF2 needs at least one iteration");
  CHECK(failure(hashjit_pbkdf2(hash, text, 1, text, 1, 1, out, size_t{32} << 32))
            .starts_with("2: PBKDF2 gives at most"));
  CHECK(failure(hashjit_pbkdf2_many(hash, data.data(), sizes.data(), data.data(), sizes.data(), 2, 1, out,
                                    32)) == "2: passwords[1] is null");
  CHECK(failure(hashjit_merkle_root(hash, HASHJIT_TREE_SOLANA, text, huge.data(), 2, out)) ==
        "2: leaves has a size that overflows");
  CHECK(failure(hashjit_merkle_root(hash, HASHJIT_TREE_SSZ, nullptr, nullptr, 2, out)) ==
        "2: leaves is null");
  CHECK(failure(hashjit_layout_digest(nullptr, nullptr, text, nullptr, 1, out)) == "2: layout is null");
  CHECK(failure(hashjit_stream_update(nullptr, text, 1)) == "2: stream is null");
  CHECK(failure(hashjit_stream_new(hash, nullptr)) == "2: out is null");
  CHECK(failure(hashjit_prove(hash, out, 1, 1, nullptr, nullptr, nullptr)) == "2: write is null");
  CHECK(failure(hashjit_verify_from(hash, nullptr, nullptr, nullptr, nullptr, nullptr)) == "2: read is null");

  hashjit_stream* stream = nullptr;
  size_t room = 10;
  REQUIRE(hashjit_stream_new(hash, &stream) == HASHJIT_OK);
  CHECK(failure(hashjit_stream_export(stream, out, &room)) ==
        "2: the saved state needs 92 bytes, and has room for 10");
  hashjit_stream_free(stream);
  CHECK(buffer == Bytes(128, 7));

  CHECK(hashjit_digest_many(hash, nullptr, nullptr, 0, nullptr) == HASHJIT_OK);
  CHECK(hashjit_digest_fixed(hash, nullptr, 64, 0, nullptr) == HASHJIT_OK);
  CHECK(hashjit_chain(hash, nullptr, nullptr, 0) == HASHJIT_OK);
  CHECK(hashjit_digest_size(nullptr) == 0);
}

TEST_CASE("results that would overwrite the input are refused") {
  const Hash hash = compile("shake128");
  // Two messages take a short cut once it is known, and the most are more than C++ passes on at once.
  for (const size_t count : {2, 2, 200, 70000}) {
    const Bytes before = Random(count).bytes(count * 32);
    Bytes memory = before, apart(count * 32);
    std::vector<View> messages(count, "abc");
    hash.digest_many(messages, apart);
    messages.back() = View(memory).first(16);
    CHECK(failure([&] { hash.digest_many(messages, memory); }) == "2: out overlaps the data");
    CHECK(failure([&] { hash.hmac_many("key", messages, memory); }) == "2: out overlaps the data");
    CHECK(failure([&] { hash.xof_many(messages, memory); }) == "2: out overlaps the data");
    const std::vector<View> others(count, "abc");
    CHECK(failure([&] { hash.hmac_many(messages.back(), others, memory); }) == "2: out overlaps the key");
    CHECK(failure([&] { hash.pbkdf2_many(messages, others, 1, memory); }) == "2: out overlaps the passwords");
    CHECK(failure([&] { hash.pbkdf2_many(others, messages, 1, memory); }) == "2: out overlaps the salts");
    CHECK(memory == before);
  }

  std::vector<uint64_t> numbers(100, 1);
  const std::span<uint8_t> over(reinterpret_cast<uint8_t*>(numbers.data()), 64);
  const std::span<const uint64_t> two(numbers.data(), 2);
  const std::array<const void*, 2> data = {"a", "b"};
  CHECK(failure(hashjit_digest_many(hash.handle(), data.data(), two.data(), 2, over.data())) ==
        "2: out overlaps the sizes");
  CHECK(failure([&] { hash.chain(over, two); }) == "2: values overlaps the iterations");
  CHECK(failure([&] { hash.layout("counter=8").digest({.counters = two}, over); }) ==
        "2: out overlaps the counters");
  CHECK(failure([&] { hash.layout("input=1,digest").chain({.inputs = over.first(2)}, over, {{1, 1}}); }) ==
        "2: values overlaps the inputs");
  CHECK(failure([&] { compile("sha256").compress(over.last(32), over); }) == "2: state overlaps the blocks");

  const Digest key = hash("password");
  Digest in_place = key, expected(32);
  hash.pbkdf2(key, "salt", 2, expected);
  hash.pbkdf2(in_place, "salt", 2, in_place);
  CHECK(in_place == expected);
}

TEST_CASE("a struct's size tells its release") {
  const Hash hash = compile("sha256");
  const std::string proof = hash.prove(Bytes(32), 2, 1);
  const auto verify = [&](const hashjit_proof_options* options, hashjit_proof_result* result) {
    return hashjit_verify(hash.handle(), proof.data(), proof.size(), options, result);
  };
  hashjit_proof_options options{};
  hashjit_proof_result result{};
  for (const size_t size : {size_t{0}, sizeof options - 8, sizeof options + 8, sizeof result + 8}) {
    options.size = result.size = size;
    CHECK(failure(verify(&options, nullptr)) == "2: options->size must be the struct's sizeof");
    CHECK(failure(verify(nullptr, &result)) == "2: result->size must be the struct's sizeof");
  }
  options.size = sizeof options;
  result.size = sizeof result;
  CHECK(verify(&options, &result) == HASHJIT_OK);
  options.flags = 8;
  CHECK(verify(&options, &result) == HASHJIT_UNSUPPORTED);
}

TEST_CASE("the C++ values") {
  CHECK(hashjit::from_hex("00fF7a") == Bytes{0, 255, 0x7a});
  CHECK(hashjit::to_hex("\x01\xfe") == "01fe");
  CHECK(failure([] { hashjit::from_hex("0g"); }) == "2: character 2 is no hex digit");
  CHECK(failure([] { hashjit::from_hex("0"); }) == "2: hex text has an odd number of digits");
  CHECK(Digest("ab") == Digest("ab"));
  CHECK(Digest("ab") != Digest("ac"));
  CHECK(Digest(1) != Digest(2));
  CHECK(View("abc").size() == 3);
  Bytes out(31);
  CHECK(failure([&] { compile("sha256").digest_fixed("abc", 3, out); }) ==
        "2: the output must hold one digest for each job");
}

TEST_CASE("hex and comparison agree with the plain ones on every byte") {
  const std::string digits = "0123456789abcdef0123456789ABCDEF";
  for (unsigned byte = 0; byte < 256; ++byte) {
    const Bytes one = {static_cast<uint8_t>(byte)};
    CHECK(hashjit::to_hex(one) == std::string{digits[byte / 16], digits[byte % 16]});
    const std::string text = {'1', '2', static_cast<char>(byte), '3'};
    if (const size_t place = digits.find(text[2]); place != std::string::npos) {
      CHECK(hashjit::from_hex(text) == Bytes{0x12, static_cast<uint8_t>(place % 16 * 16 + 3)});
    } else {
      CHECK(failure([&] { hashjit::from_hex(text); }) == "2: character 3 is no hex digit");
    }
    Bytes zeros(40), changed = zeros;
    changed[byte % 40] = one[0];
    CHECK(hashjit_equal(zeros.data(), changed.data(), 40) == (byte == 0 ? 1 : 0));
  }
  CHECK(hashjit_equal(nullptr, nullptr, 0) == 1);
}

TEST_CASE("an array of char is a literal, or needs a size") {
  const Hash hash = compile("sha256");
  const struct {
    char id[4], after[4];
  } record = {{'a', 'b', 'c', 'd'}, "efg"};
  const char key[4] = {1, 0, 2, 3}, padded[4] = {1, 2, 0, 0};
  const std::string advice = ", so it may not be text: give a size, as in View(array, sizeof array)";
  const std::string early_zero = "2: the array of char has a zero before its end" + advice;
  CHECK(failure([&] { (void)hash(record.id); }) == "2: the array of char has no zero" + advice);
  CHECK(failure([&] { (void)hash.hmac(key, ""); }) == early_zero);
  CHECK(failure([&] { (void)hash.hmac(padded, ""); }) == early_zero);
  CHECK(failure([&] { (void)hash(u8"a\0"); }) == early_zero);
  CHECK(failure([&] { (void)hash(static_cast<const char*>(nullptr)); }) == "2: the C string is null");
  CHECK(View(key, sizeof key).size() == 4);
  static_assert(!std::is_constructible_v<View, char(&)[4]> && !std::is_constructible_v<View, char8_t(&)[4]>);

  std::string text = "abc";
  const char* const pointer = "abc";
  for (const View view : {View("abc"), View(u8"abc"), View(std::u8string_view(u8"abc")), View(pointer),
                          View(text.data()), View(text)})
    CHECK(to_hex(view) == "616263");
  CHECK(View("").empty());
}

TEST_CASE("Arm's DIT is set for a call, and put back") {
#ifdef __aarch64__
  if ((getauxval(AT_HWCAP) & HWCAP_DIT) != 0) {
    const auto is_set = [] {
      uint64_t dit = 0;
      asm volatile("mrs %0, s3_3_c4_c2_5" : "=r"(dit));
      return dit != 0;
    };
    bool during = false;
    (void)compile("sha256").prove(Bytes(32), 10, 1,
                                  {.progress = [&](uint64_t, uint64_t) { return during = is_set(), true; }});
    CHECK(during);
    CHECK(!is_set());
    return;
  }
#endif
  skip("Arm's DIT", "this CPU has none");
}

}  // namespace hashjit::test
