// The C interface to hashes themselves, and to the machine.
#include <memory>
#include <string>

#include "engine/kernels/cache.hpp"
#include "engine/kernels/providers/opencl_provider.hpp"
#include "engine/uses/status.hpp"

using namespace hashjit;
using namespace hashjit::engine;

const char* hashjit_version() { return HASHJIT_VERSION; }

int hashjit_backends(hashjit_write write, void* context) {
  return guarded([&] {
    std::string names;
    for (const Backend backend : running_backends())
      names.append(names.empty() ? "" : ",").append(to_string(backend));
    deliver(names, write, context);
  });
}

int hashjit_devices(hashjit_write write, void* context) {
  return guarded([&] {
    required(write, "write");
    for (const Device* device : opencl_devices()) deliver(device->name() + "\n", write, context);
  });
}

int hashjit_compile(const char* spec, const char* options, hashjit_hash** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    spec::Spec parsed = find_spec(required(spec, "spec"));
    const std::string_view option_text = bounded(options != nullptr ? options : "");
    if (option_text.size() > spec::max_text_size) refuse("the options' text", "is longer than 64 KiB");
    Settings settings = settle(parsed, option_text);
    *out = new hashjit_hash{std::make_shared<const Hasher>(std::move(parsed), std::move(settings))};
  });
}

int hashjit_with_progress(const hashjit_hash* hash, hashjit_progress progress, void* context,
                          void (*release)(void*), hashjit_hash** out) {
  return guarded([&] {
    const std::shared_ptr<void> owner(context, release != nullptr ? release : [](void* /*context*/) {});
    *required(out, "out") = nullptr;
    const Hasher& hasher = any_hasher_of(hash);
    Settings settings = hasher.settings();
    settings.progress = [owner, report = report_to(required(progress, "progress"), context)](
                            uint64_t done, uint64_t total) { report(done, total); };
    *out = new hashjit_hash{
        hasher.binding() ? std::make_shared<const Hasher>(hasher, std::move(settings), hasher.binding())
                         : std::make_shared<const Hasher>(hasher.spec(), std::move(settings))};
  });
}

void hashjit_free(hashjit_hash* hash) { delete hash; }

const char* hashjit_spec(const hashjit_hash* hash) { return hash ? hash->hasher->text().c_str() : ""; }
size_t hashjit_digest_size(const hashjit_hash* hash) { return hash ? hash->hasher->spec().digest_size() : 0; }
size_t hashjit_block_size(const hashjit_hash* hash) { return hash ? hash->hasher->spec().block_size() : 0; }
size_t hashjit_state_size(const hashjit_hash* hash) { return hash ? hash->hasher->spec().state_size() : 0; }
