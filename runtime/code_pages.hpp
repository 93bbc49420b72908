// How the system gives out pages for machine code. A failure throws ExecutionRefused or std::bad_alloc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>

namespace hashjit::runtime {

// The system forbids this process to run code that it made.
class ExecutionRefused : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] inline void refuse_execution(const std::string& call, std::error_code cause) {
  if (cause == std::errc::not_enough_memory) throw std::bad_alloc();
  throw ExecutionRefused("the system refuses executable memory (" + call + ": " + cause.message() + ")");
}

using Pages = std::span<uint8_t>;

size_t page_size();

// The pages that the library's own image sets aside, if any. They are used first, and never unmapped.
Pages built_in_pages();
Pages map_pages(size_t size);
// False where the system won't take the pages back.
bool unmap_pages(Pages pages);

// Only the thread that opened pages writes to them, and only until it seals them.
void open_pages(Pages pages);
void seal_pages(Pages pages);
// Makes every core fetch the new instructions of sealed pages.
void publish_code(std::span<uint8_t> code);
// Frees the memory behind the pages, which must be opened before their next use.
void discard_pages(Pages pages);

}  // namespace hashjit::runtime
