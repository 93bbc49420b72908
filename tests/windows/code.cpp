// Generated code as Windows sees it: its pages, its frames and the DLL around it.
#include <doctest/doctest.h>
#include <windows.h>

#include <optional>

#include "runtime/executable.hpp"
#include "tests/embedding/traces.hpp"
#include "tests/support/guarded.hpp"

namespace hashjit::test {
namespace {

MEMORY_BASIC_INFORMATION page_at(const void* address) {
  MEMORY_BASIC_INFORMATION page{};
  VirtualQuery(address, &page, sizeof page);
  return page;
}

// Runs a function at the first read of a message, as a handler of mapped files would, and then goes on.
class Trap {
 public:
  explicit Trap(std::function<void(CONTEXT)> look) : look_(std::move(look)) { current = this; }
  Trap(const Trap&) = delete;
  Trap& operator=(const Trap&) = delete;
  ~Trap() { RemoveVectoredExceptionHandler(handler_); }

  [[nodiscard]] View armed() const {
    protect(PAGE_NOACCESS);
    return message_.bytes();
  }

 private:
  void protect(DWORD protection) const {
    VirtualProtect(message_.data(), message_.size(), protection, &protection);
  }

  static LONG handle(EXCEPTION_POINTERS* fault) {
    if (fault->ExceptionRecord->ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
    current->protect(PAGE_READONLY);
    if (current->look_) current->look_(*fault->ContextRecord);
    return EXCEPTION_CONTINUE_EXECUTION;
  }

  static inline const Trap* current = nullptr;
  std::function<void(CONTEXT)> look_;
  Guarded message_{1 << 16};
  void* handler_ = AddVectoredExceptionHandler(1, handle);
};

// Unwinds as an exception would, until the frame of the caller that `landmark` lies in.
std::optional<CONTEXT> unwound(CONTEXT context, const void* landmark) {
  while (context.Rip != reinterpret_cast<DWORD64>(landmark)) {
    DWORD64 base = 0, frame = 0;
    void* data = nullptr;
    RUNTIME_FUNCTION* const function = RtlLookupFunctionEntry(context.Rip, &base, nullptr);
    if (function == nullptr) return std::nullopt;
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, nullptr);
  }
  return context;
}

const void* landmark = nullptr;
std::optional<CONTEXT> before_the_call;

[[gnu::noinline]] void hash_messages(const Hash& hash, View messages, size_t count) {
  CONTEXT here;
  RtlCaptureContext(&here);
  landmark = __builtin_return_address(0);
  before_the_call = unwound(here, landmark);
  Bytes out(count * hash.digest_size());
  hash.digest_fixed(messages, messages.size() / count, out);
}

// The registers that a callee must keep, but for the two of the stack.
Bytes kept_registers(const CONTEXT& context) {
  const std::array general = {context.Rbx, context.Rsi, context.Rdi, context.R12,
                              context.R13, context.R14, context.R15};
  Bytes bytes(sizeof general + 10 * sizeof(M128A));
  std::memcpy(bytes.data(), general.data(), sizeof general);
  std::memcpy(bytes.data() + sizeof general, &context.FltSave.XmmRegisters[6], 10 * sizeof(M128A));
  return bytes;
}

}  // namespace

TEST_CASE("a fault inside a kernel unwinds to the program, with its registers") {
  for (const std::string& backend : backends()) {
    if (backend == "portable") continue;
    // One message takes general registers, and many take vectors and a realigned frame.
    for (const size_t count : {1, 64}) {
      INFO(backend, " with ", count, " messages");
      bool was_in_a_kernel = false;
      std::optional<CONTEXT> at_the_caller;
      const Trap trap([&](const CONTEXT& context) {
        was_in_a_kernel = page_at(reinterpret_cast<void*>(context.Rip)).Type == MEM_PRIVATE;
        at_the_caller = unwound(context, landmark);
      });
      hash_messages(compile("sha256", {.backend = backend}), trap.armed(), count);
      CHECK(was_in_a_kernel);
      REQUIRE(at_the_caller);
      CHECK(kept_registers(*at_the_caller) == kept_registers(before_the_call.value()));
    }
  }
}

TEST_CASE("an exception during keyed work leaves no key on the stack") {
  const Bytes key = Random(1).bytes(48);
  for (const std::string backend : {"auto", "scalar", "portable"}) {
    for (const std::string name : {"sha256", "sha3-256", "blake3"}) {
      INFO(name, " on ", backend);
      const Hash hash = compile(name, {.backend = backend}), bound = hash.bind({{"hmac_key", key}});
      const std::vector<Bytes> secrets = secrets_of(spec::parse(name), key);
      Bytes out(64 * hash.digest_size());
      int faults = 0;
      const Trap trap([&](const CONTEXT&) { ++faults; });
      CHECK(!leaves_traces([&] { (void)hash.hmac(key, trap.armed()); }, secrets));
      CHECK(!leaves_traces([&] { bound.digest_fixed(trap.armed(), 1024, out); }, secrets));
      CHECK(faults == 4);
    }
  }
}

TEST_CASE("code is never writable, and gives its memory back") {
  std::vector<std::optional<runtime::Executable>> kernels(3);
  for (auto& kernel : kernels) kernel.emplace(Bytes(10 << 20));
  const void* const last = kernels.back()->entry<const void*>();
  CHECK(page_at(last).Protect == PAGE_EXECUTE_READ);
  kernels.clear();
  CHECK(page_at(last).State == MEM_FREE);
  DWORD64 base = 0;
  CHECK(RtlLookupFunctionEntry(reinterpret_cast<DWORD64>(last), &base, nullptr) == nullptr);
}

TEST_CASE("the DLL hashes, exports only the interface, and stays after FreeLibrary") {
  const HMODULE library = LoadLibraryA(LIBRARY_PATH);
  REQUIRE(library != nullptr);
  const auto find = [&](const char* name) { return reinterpret_cast<void*>(GetProcAddress(library, name)); };
  const auto compile_there = reinterpret_cast<decltype(&hashjit_compile)>(find("hashjit_compile"));
  const auto digest_there = reinterpret_cast<decltype(&hashjit_digest)>(find("hashjit_digest"));
  CHECK(find("hashjit_call_generated") == nullptr);
  FreeLibrary(library);
  hashjit_hash* hash = nullptr;
  CHECK(compile_there("sha256,rounds=0", "", &hash) == HASHJIT_BAD_INPUT);
  REQUIRE(compile_there("sha256", "backend=scalar", &hash) == HASHJIT_OK);
  Digest digest(32);
  CHECK(digest_there(hash, "abc", 3, digest.data()) == HASHJIT_OK);
  CHECK(digest.hex() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace hashjit::test
