// Reserves addresses with their unwind data, and commits pages as code needs them.
#include "runtime/code_pages.hpp"

#include <windows.h>

#include <array>

namespace hashjit::runtime {
namespace {

// The page before the code describes all of it as one function, whose frame starts at rbp.
struct UnwindTable {
  static constexpr uint8_t version = 1, rbp = 5, push_register = 0, set_frame_register = 3;

  RUNTIME_FUNCTION function;
  // After the version come the prologue's size, the count of codes, the frame register and the two codes.
  std::array<uint8_t, 8> info = {version, 0, 2, rbp, 0, set_frame_register, 0, rbp << 4 | push_register};
};

void protect(Pages pages, DWORD protection) {
  if (DWORD before = 0; !VirtualProtect(pages.data(), pages.size(), protection, &before))
    refuse_execution("VirtualProtect", {static_cast<int>(GetLastError()), std::system_category()});
}

}  // namespace

size_t page_size() { return 4096; }

Pages built_in_pages() { return {}; }

Pages map_pages(size_t size) {
  void* const start = VirtualAlloc(nullptr, page_size() + size, MEM_RESERVE, PAGE_NOACCESS);
  if (start == nullptr) throw std::bad_alloc();
  if (VirtualAlloc(start, page_size(), MEM_COMMIT, PAGE_READWRITE) != nullptr) {
    const auto first = static_cast<DWORD>(page_size()), end = static_cast<DWORD>(first + size);
    auto* const table = new (start) UnwindTable{{first, end, offsetof(UnwindTable, info)}};
    if (RtlAddFunctionTable(&table->function, 1, reinterpret_cast<DWORD64>(start)))
      return {static_cast<uint8_t*>(start) + first, size};
  }
  VirtualFree(start, 0, MEM_RELEASE);
  throw std::bad_alloc();
}

bool unmap_pages(Pages pages) {
  auto* const table = reinterpret_cast<UnwindTable*>(pages.data() - page_size());
  return RtlDeleteFunctionTable(&table->function) && VirtualFree(table, 0, MEM_RELEASE);
}

void open_pages(Pages pages) {
  if (VirtualAlloc(pages.data(), pages.size(), MEM_COMMIT, PAGE_READWRITE) == nullptr) throw std::bad_alloc();
  protect(pages, PAGE_READWRITE);
}

void seal_pages(Pages pages) { protect(pages, PAGE_EXECUTE_READ); }

void publish_code(std::span<uint8_t> code) {
  FlushInstructionCache(GetCurrentProcess(), code.data(), code.size());
}

void discard_pages(Pages pages) { VirtualFree(pages.data(), pages.size(), MEM_DECOMMIT); }

}  // namespace hashjit::runtime
