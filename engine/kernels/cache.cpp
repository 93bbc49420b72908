// The cache is a short list in order of use, since comparing a few dozen keys costs little beside compiling
// one kernel.
#include "engine/kernels/cache.hpp"

#include "engine/kernels/check.hpp"
#include "engine/kernels/compiled_ladder.hpp"
#include "engine/kernels/composed_ladder.hpp"
#include "engine/kernels/lazy_ladder.hpp"
#include "runtime/lasting.hpp"
#include "runtime/timer.hpp"

namespace hashjit::engine {
namespace {

// The ladders that others are built on come from the cache too, so that their kernels are compiled only once.
std::unique_ptr<const Ladder> make_ladder(const KernelKey& key) {
  KernelKey base = key;
  if (key.settings.lazy) {
    base.settings.lazy = false;
    return std::make_unique<LazyLadder>(key, find_ladder(base));
  }
  if (key.settings.provider.generates_code() && codegen::is_long(key.spec, key.shape)) {
    base.shape = codegen::Shape::blocks();
    return std::make_unique<ComposedLadder>(key, find_ladder(base));
  }
  return std::make_unique<CompiledLadder>(key);
}

// It holds a ladder, or a device's kernel where the key names a device.
struct CacheEntry {
  explicit CacheEntry(const KernelKey& wanted)
      : key(wanted), ladder(key.device == 0 ? make_ladder(key) : nullptr) {}

  KernelKey key;
  std::unique_ptr<const Ladder> ladder;
  runtime::Once<std::shared_ptr<const DeviceKernel>> device_kernel;
};
using SharedEntry = std::shared_ptr<const CacheEntry>;

constinit runtime::Lasting<runtime::RecentList<CacheEntry, cached_ladders>> cache;

SharedEntry find_or_make(const KernelKey& key) {
  return cache.value.find_or_make([&](const CacheEntry& entry) { return entry.key == key; },
                                  [&] { return std::make_shared<const CacheEntry>(key); });
}

struct ParsedText {
  spec::Spec spec;
  std::string text;
};

constinit runtime::Lasting<runtime::RecentList<ParsedText, cached_specs>> parsed_texts;

}  // namespace

spec::Spec find_spec(std::string_view text) {
  const auto parse = [&] {
    return std::make_shared<const ParsedText>(ParsedText{spec::parse(text), std::string(text)});
  };
  return parsed_texts.value.find_or_make([&](const ParsedText& entry) { return entry.text == text; }, parse)
      ->spec;
}

std::shared_ptr<const Ladder> find_ladder(const KernelKey& key) {
  const SharedEntry entry = find_or_make(key);
  return {entry, entry->ladder.get()};
}

std::shared_ptr<const DeviceKernel> find_device_kernel(Device& device, const spec::Spec& spec,
                                                       const codegen::Shape& shape) {
  refuse_inherited_drivers();
  codegen::require_unrollable(spec, shape, "a kernel on a device");
  const SharedEntry entry = find_or_make({.spec = spec, .shape = shape, .device = device.identity()});
  return entry->device_kernel.get([&] {
    const runtime::Timer timer;
    const std::shared_ptr<DeviceKernel> kernel = device.make_kernel(spec, shape);
    if (!agrees_with_portable(*kernel))
      throw codegen::Unsupported("the kernel on the device " + device.name() +
                                 " disagrees with the portable implementation");
    kernel->compile_seconds = timer.seconds();
    return std::make_unique<std::shared_ptr<const DeviceKernel>>(kernel);
  });
}

}  // namespace hashjit::engine
