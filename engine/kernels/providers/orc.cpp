// ORC compiles a module and links it into plain memory: the code first, then its constants. The bytes are
// position-independent, so the engine seals them and the audit reads them as they do our own, and nothing of
// the JIT outlives the call.
#include <elf.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/OrcEE.h>
#include <llvm/Config/llvm-config.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

#include "engine/kernels/providers/library.hpp"
#include "engine/kernels/providers/llvm.hpp"

namespace hashjit::engine {
namespace {

using codegen::Feature;
using codegen::Unsupported;

#define HASHJIT_QUOTE(name) #name
#define HASHJIT_NAME_OF(macro) HASHJIT_QUOTE(macro)

struct Llvm {
  Library library{HASHJIT_LLVM_NAME, HASHJIT_LLVM_PATH};
  HASHJIT_IMPORT(LLVMAddTargetDependentFunctionAttr);
  HASHJIT_IMPORT(LLVMConsumeError);
  HASHJIT_IMPORT(LLVMContextSetDiagnosticHandler);
  HASHJIT_IMPORT(LLVMCreateMemoryBufferWithMemoryRange);
  HASHJIT_IMPORT(LLVMCreateTargetMachine);
  HASHJIT_IMPORT(LLVMDisposeErrorMessage);
  HASHJIT_IMPORT(LLVMDisposeMessage);
  HASHJIT_IMPORT(LLVMGetBufferSize);
  HASHJIT_IMPORT(LLVMGetBufferStart);
  HASHJIT_IMPORT(LLVMGetDiagInfoDescription);
  HASHJIT_IMPORT(LLVMGetErrorMessage);
  HASHJIT_IMPORT(LLVMGetHostCPUName);
  HASHJIT_IMPORT(LLVMGetNamedFunction);
  HASHJIT_IMPORT(LLVMGetTargetFromTriple);
  HASHJIT_IMPORT(LLVMOrcCreateLLJIT);
  HASHJIT_IMPORT(LLVMOrcCreateLLJITBuilder);
  HASHJIT_IMPORT(LLVMOrcCreateNewThreadSafeContext);
  HASHJIT_IMPORT(LLVMOrcCreateNewThreadSafeModule);
  HASHJIT_IMPORT(LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks);
  HASHJIT_IMPORT(LLVMOrcDisposeLLJIT);
  HASHJIT_IMPORT(LLVMOrcDisposeThreadSafeContext);
  HASHJIT_IMPORT(LLVMOrcDisposeThreadSafeModule);
  HASHJIT_IMPORT(LLVMOrcExecutionSessionSetErrorReporter);
  HASHJIT_IMPORT(LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine);
  HASHJIT_IMPORT(LLVMOrcLLJITAddLLVMIRModule);
  HASHJIT_IMPORT(LLVMOrcLLJITBuilderSetJITTargetMachineBuilder);
  HASHJIT_IMPORT(LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator);
  HASHJIT_IMPORT(LLVMOrcLLJITGetDataLayoutStr);
  HASHJIT_IMPORT(LLVMOrcLLJITGetExecutionSession);
  HASHJIT_IMPORT(LLVMOrcLLJITGetMainJITDylib);
  HASHJIT_IMPORT(LLVMOrcLLJITGetObjTransformLayer);
  HASHJIT_IMPORT(LLVMOrcLLJITLookup);
  HASHJIT_IMPORT(LLVMOrcObjectTransformLayerSetTransform);
  HASHJIT_IMPORT(LLVMOrcThreadSafeContextGetContext);
  HASHJIT_IMPORT(LLVMParseIRInContext);
  HASHJIT_IMPORT(LLVMSetDataLayout);
  HASHJIT_IMPORT(LLVMSetTarget);

  Llvm() {
    for (const char* name :
         {HASHJIT_NAME_OF(LLVM_NATIVE_TARGETINFO), HASHJIT_NAME_OF(LLVM_NATIVE_TARGET),
          HASHJIT_NAME_OF(LLVM_NATIVE_TARGETMC), HASHJIT_NAME_OF(LLVM_NATIVE_ASMPRINTER)}) {
      library.find<void()>(name)();
    }
  }
};

const Llvm& llvm() {
  static const Llvm loaded;
  return loaded;
}

template <class Object, class Result>
auto own(Object* object, Result (*dispose)(Object*)) {
  return std::unique_ptr<Object, Result (*)(Object*)>(object, dispose);
}

std::string take(char* message) { return own(message, llvm().LLVMDisposeMessage).get(); }

void check(LLVMErrorRef error) {
  if (error == nullptr) return;
  throw Unsupported(std::string("LLVM: ") +
                    own(llvm().LLVMGetErrorMessage(error), llvm().LLVMDisposeErrorMessage).get());
}

// What LLVM's callbacks fill in. No callback may throw, since LLVM is built without exceptions.
struct Image {
  std::unique_ptr<uint8_t, void (*)(void*)> bytes{nullptr, std::free};
  size_t room = 0;  // for the code, and again for the constants
  size_t code_size = 0, end = 0, frame_size = 0;

  // Sections are asked for in no fixed order, so the object's whole size is set aside for its code.
  void reserve(std::string_view object) {
    constexpr size_t page = 4096;  // AArch64 addresses its constants by page
    Elf64_Ehdr header;
    std::memcpy(&header, object.data(), sizeof header);
    for (size_t i = 0; i < header.e_shnum; ++i) {
      Elf64_Shdr section;
      std::memcpy(&section, &object[header.e_shoff + i * sizeof section], sizeof section);
      if ((section.sh_flags & SHF_EXECINSTR) != 0) code_size += section.sh_size;
    }
    end = room = (object.size() / page + 1) * page;
    bytes.reset(static_cast<uint8_t*>(std::aligned_alloc(page, 2 * room)));
    if (bytes) std::memset(bytes.get(), 0, 2 * room);
  }

  uint8_t* constants(size_t size, size_t alignment) {
    const size_t start = (end + alignment - 1) / alignment * alignment;
    end = start + size;
    return end <= 2 * room ? bytes.get() + start : nullptr;
  }
};

Image& image_of(void* context) { return *static_cast<Image*>(context); }

LLVMOrcObjectLayerRef link_into_image(void* image, LLVMOrcExecutionSessionRef session,
                                      const char* /*triple*/) {
  return llvm().LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
      session, image, [](void* context) { return context; }, [](void*) {},
      [](void* context, uintptr_t size, unsigned, unsigned, const char*) {
        return size <= image_of(context).room ? image_of(context).bytes.get() : nullptr;
      },
      [](void* context, uintptr_t size, unsigned alignment, unsigned, const char*, LLVMBool) {
        return image_of(context).constants(size, alignment);
      },
      [](void*, char**) { return 0; }, [](void*) {});
}

LLVMErrorRef on_object(void* image, LLVMMemoryBufferRef* object) {
  image_of(image).reserve({llvm().LLVMGetBufferStart(*object), llvm().LLVMGetBufferSize(*object)});
  return nullptr;
}

// Without a handler LLVM would print. The C interface tells a frame's size only in a warning.
void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void* image) {
  constexpr std::string_view lead = "stack frame size (";
  const auto text = own(llvm().LLVMGetDiagInfoDescription(diagnostic), llvm().LLVMDisposeMessage);
  if (const char* found = std::strstr(text.get(), lead.data()))
    image_of(image).frame_size = std::strtoull(found + lead.size(), nullptr, 10);
}

// The instructions are the target's, not the host's, so that HASHJIT_DISABLE holds.
LLVMTargetMachineRef target_machine(const codegen::Target& target) {
  constexpr std::array<std::pair<Feature, std::string_view>, 6> names = {{
      {Feature::bmi, "+bmi,+bmi2,"},
      {Feature::sse, "+ssse3,"},
      {Feature::avx, "+avx,"},
      {Feature::avx2, "+avx2,"},
      {Feature::avx512, "+avx512f,+avx512vl,+avx512bw,+evex512,"},
      {Feature::neon, "+neon,"},
  }};
  std::string features;
  for (const auto& [feature, name] : names) features += target.has(feature) ? name : "";
  LLVMTargetRef found = nullptr;
  char* message = nullptr;
  if (llvm().LLVMGetTargetFromTriple(LLVM_HOST_TRIPLE, &found, &message) != 0)
    throw Unsupported("LLVM: " + take(message));
  return llvm().LLVMCreateTargetMachine(
      found, LLVM_HOST_TRIPLE, target.arch == codegen::Arch::x86_64 ? "x86-64" : "generic", features.c_str(),
      LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelSmall);
}

auto make_jit(Image& image, const codegen::Target& target) {
  const Llvm& api = llvm();
  LLVMTargetMachineRef machine = target_machine(target);
  LLVMOrcLLJITBuilderRef builder = api.LLVMOrcCreateLLJITBuilder();
  api.LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
      builder, api.LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
  api.LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, link_into_image, &image);
  LLVMOrcLLJITRef jit = nullptr;
  check(api.LLVMOrcCreateLLJIT(&jit, builder));
  api.LLVMOrcObjectTransformLayerSetTransform(api.LLVMOrcLLJITGetObjTransformLayer(jit), on_object, &image);
  // The default prints. The look-up fails too, and that is reported.
  api.LLVMOrcExecutionSessionSetErrorReporter(
      api.LLVMOrcLLJITGetExecutionSession(jit),
      [](void*, LLVMErrorRef error) { llvm().LLVMConsumeError(error); }, nullptr);
  return own(jit, api.LLVMOrcDisposeLLJIT);
}

void set_attributes(LLVMValueRef kernel) {
  const auto set = [&](const char* key, const char* value) {
    llvm().LLVMAddTargetDependentFunctionAttr(kernel, key, value);
  };
  set("tune-cpu", take(llvm().LLVMGetHostCPUName()).c_str());
  set("min-legal-vector-width", "512");
  set("no-builtins", "");       // a call to memcpy would tie the bytes to their address
  set("frame-pointer", "all");  // for backtraces
  set("probe-stack", "inline-asm");
  set("branch-target-enforcement", "");
  set("warn-stack-size", "0");
}

}  // namespace

void load_llvm() { llvm(); }

codegen::Code compile_with_orc(const std::string& module, const codegen::Target& target) {
  const Llvm& api = llvm();
  Image image;
  const auto jit = make_jit(image, target);
  const auto shared_context =
      own(api.LLVMOrcCreateNewThreadSafeContext(), api.LLVMOrcDisposeThreadSafeContext);
  LLVMContextRef context = api.LLVMOrcThreadSafeContextGetContext(shared_context.get());
  api.LLVMContextSetDiagnosticHandler(context, on_diagnostic, &image);

  LLVMModuleRef parsed = nullptr;
  char* message = nullptr;
  LLVMMemoryBufferRef text =
      api.LLVMCreateMemoryBufferWithMemoryRange(module.c_str(), module.size(), "kernel", 1);
  if (api.LLVMParseIRInContext(context, text, &parsed, &message) != 0)
    throw Unsupported("LLVM: " + take(message));
  auto owned = own(api.LLVMOrcCreateNewThreadSafeModule(parsed, shared_context.get()),
                   api.LLVMOrcDisposeThreadSafeModule);
  api.LLVMSetTarget(parsed, LLVM_HOST_TRIPLE);
  api.LLVMSetDataLayout(parsed, api.LLVMOrcLLJITGetDataLayoutStr(jit.get()));
  set_attributes(api.LLVMGetNamedFunction(parsed, "kernel"));

  // Straight to the code generator: our IR is folded already, and -O2's reassociation would undo its balance.
  check(api.LLVMOrcLLJITAddLLVMIRModule(jit.get(), api.LLVMOrcLLJITGetMainJITDylib(jit.get()),
                                        owned.release()));
  LLVMOrcExecutorAddress entry = 0;
  check(api.LLVMOrcLLJITLookup(jit.get(), &entry, "kernel"));
  const uint8_t* const bytes = image.bytes.get();
  if (entry != reinterpret_cast<uintptr_t>(bytes)) throw Unsupported("LLVM didn't put the kernel first");
  const size_t size = image.end > image.room ? image.end : image.code_size;
  return {.bytes = {bytes, bytes + size}, .code_size = image.code_size, .frame_size = image.frame_size};
}

}  // namespace hashjit::engine
