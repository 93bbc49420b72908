// What the two encoders share: the code buffer around asmjit, and the order of a kernel's sections.
#pragma once

#include <asmjit/core.h>

#include <map>
#include <new>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "codegen/compiled.hpp"
#include "codegen/machine/placement.hpp"

// asmjit 1.18 renamed its methods.
#if ASMJIT_LIBRARY_VERSION >= 0x011200
#define HASHJIT_ASMJIT(camel, snake) snake
#else
#define HASHJIT_ASMJIT(camel, snake) camel
#endif

namespace hashjit::codegen {

// One kernel's code buffer, listing and constant pool.
template <class Assembler>
class Assembly : asmjit::ErrorHandler {
 public:
  Code run() {
    const asmjit::Label top = label(), end = label();
    enter();
    emit_section(allocation_.prologue);
    if (kernel_.may_skip_body) branch_if(true, end);
    // On x86, Zen 5 often runs a long loop at two thirds of its speed if control first falls into it.
    if constexpr (requires { a_.jmp(top); }) a_.jmp(top);
    a_.align(asmjit::AlignMode::kCode, 16);
    Code code;
    code.loop_instructions = emit_loop(top, allocation_.body, allocation_.inner_loops);
    a_.bind(end);
    emit_section(allocation_.epilogue);
    code.frame_size = leave();
    finish(code);
    return code;
  }

 protected:
  Assembly(asmjit::Arch arch, const MachineCode& kernel, const Allocation& allocation, Extras extras)
      : kernel_(kernel), allocation_(allocation), extras_(extras) {
    if (static_cast<uint32_t>(holder_.init(asmjit::Environment(arch))) != 0) throw std::bad_alloc();
    holder_.HASHJIT_ASMJIT(setErrorHandler, set_error_handler)(this);
    if (extras.assembly) holder_.HASHJIT_ASMJIT(setLogger, set_logger)(&logger_);
    if (static_cast<uint32_t>(holder_.attach(&a_)) != 0) throw std::bad_alloc();
    pool_ = label();
  }

  virtual void enter() = 0;
  // Gives the bytes of stack that the kernel has used.
  virtual size_t leave() = 0;
  // `emit_section` and `branch_if` give the count of their instructions, less jumps to the next one.
  virtual size_t emit_section(std::span<const Placed> section) = 0;
  virtual size_t branch_if(bool zero, const asmjit::Label& target) = 0;

  asmjit::Label label() { return a_.HASHJIT_ASMJIT(newLabel, new_label)(); }
  [[nodiscard]] const asmjit::Label& pool() const { return pool_; }

  // Where these bytes lie in the pool, aligned to their count.
  int32_t constant(const std::vector<uint8_t>& bytes) {
    const size_t aligned = (constants_.size() + bytes.size() - 1) / bytes.size() * bytes.size();
    const auto [found, is_new] = offsets_.try_emplace(bytes, static_cast<int32_t>(aligned));
    if (is_new) {
      constants_.resize(aligned);
      constants_.insert(constants_.end(), bytes.begin(), bytes.end());
    }
    return found->second;
  }

 private:
  size_t emit_loop(const asmjit::Label& top, std::span<const Placed> body,
                   std::span<const Repeated> inner_loops) {
    a_.bind(top);
    size_t count = 0, done = 0;
    for (const auto [begin, end] : inner_loops) {
      count += emit_section(body.subspan(done, begin - done));
      count += emit_loop(label(), body.subspan(begin, end - begin), {});
      done = end;
    }
    count += emit_section(body.subspan(done));
    return count + branch_if(false, top);
  }

  // Appends the pool, and fills the bytes, their size and the listing.
  void finish(Code& code) {
    code.code_size = a_.offset();
    if (!constants_.empty()) a_.align(asmjit::AlignMode::kZero, 64);
    a_.bind(pool_);
    for (size_t at = 0; at < constants_.size(); at += 16) {
      a_.embed(&constants_[at], std::min<size_t>(16, constants_.size() - at));
    }
    const auto& buffer = holder_.HASHJIT_ASMJIT(textSection, text_section)()->buffer();
    code.bytes.assign(buffer.data(), buffer.data() + buffer.size());
    code.assembly = logger_.data();
  }

  // Without a handler, asmjit drops a bad instruction in silence.
  void HASHJIT_ASMJIT(handleError, handle_error)(asmjit::Error error, const char* message,
                                                 asmjit::BaseEmitter* /*origin*/) override {
    constexpr uint32_t out_of_memory = 1;
    if (static_cast<uint32_t>(error) == out_of_memory) throw std::bad_alloc();
    throw std::logic_error(std::string("the assembler refused an instruction: ") + message);
  }

  asmjit::StringLogger logger_;
  asmjit::CodeHolder holder_;
  asmjit::Label pool_;
  std::vector<uint8_t> constants_;
  std::map<std::vector<uint8_t>, int32_t> offsets_;

 protected:
  const MachineCode& kernel_;
  const Allocation& allocation_;
  Extras extras_;
  Assembler a_;  // last, so that it detaches before the holder goes
};

}  // namespace hashjit::codegen
