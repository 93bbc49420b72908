// The slow paths of a hasher: the first use of a shape.
#include "engine/run/hasher.hpp"

#include <utility>

#include "engine/kernels/cache.hpp"
#include "runtime/locks.hpp"
#include "spec/tree.hpp"

namespace hashjit::engine {
namespace {

using codegen::Shape;

// The layout item for the state after an HMAC key's block.
std::string key_state(const spec::Spec& spec) {
  return "midstate=" + std::to_string(spec.block_size()) + ",";
}

// A kernel for one size saves a few dozen cycles a message whatever the size, and takes a million or more a
// block to compile.
constexpr size_t most_fixed_blocks = 3;
constexpr uint64_t messages_to_repay_a_block = 32768;

}  // namespace

Shape hmac_shape(const spec::Spec& spec, size_t size) {
  return codegen::parse_shape(
      spec, "layout:" + key_state(spec) + "input=" + std::to_string(size) + "/" + key_state(spec) + "digest");
}

Shape shape_for(const spec::Spec& spec, Hasher::Use use) {
  const std::string pair = "input=" + std::to_string(2 * spec.digest_size());
  switch (use) {
    case Hasher::Use::blocks:
    case Hasher::Use::keyed_blocks:
    case Hasher::Use::root:
    case Hasher::Use::keyed_root: break;
    case Hasher::Use::chain: return Shape::chain();
    case Hasher::Use::pbkdf2: return Shape::pbkdf2(spec);
    case Hasher::Use::hmac_outer:
      return codegen::parse_shape(
          spec, "layout:" + key_state(spec) + "input=" + std::to_string(spec.digest_size()));
    case Hasher::Use::bitcoin_nodes: return codegen::parse_shape(spec, "layout:" + pair + "/digest");
    case Hasher::Use::tagged_nodes: return codegen::parse_shape(spec, "layout:const=01," + pair);
    case Hasher::Use::plain_nodes: return codegen::parse_shape(spec, "layout:" + pair);
  }
  return Shape::blocks();
}

Hasher::Hasher(spec::Spec spec, Settings settings)
    : short_digests_(spec),
      mode_(spec.mode()),
      tail_writer_(mode_),
      digest_is_state_(is_digest_the_state(spec)),
      state_pitch_(engine::state_pitch(spec)),
      spec_(std::move(spec)),
      settings_(std::move(settings)) {
  spec::initial_state(spec_, iv_.data());
  text_ = spec::canonical_text(spec_);
}

std::shared_ptr<const Ladder> Hasher::ladder_for(const Shape& shape) const {
  const bool keyed = shape.kind == Shape::Kind::pbkdf2 || shape.secret_size() != 0;
  return find_ladder({spec_, shape, settings_.kernels, keyed});
}

std::shared_ptr<const Ladder> Hasher::layout_ladder(const Shape& shape) const {
  if (settings_.device != nullptr && shape.secret_size() != 0)
    throw codegen::Unsupported("a device can't keep a layout's secret: nothing wipes its memory");
  if (settings_.device != nullptr) codegen::require_unrollable(spec_, shape, "a kernel on a device");
  std::shared_ptr<const Ladder> ladder = ladder_for(shape);
  if (!settings_.kernels.may_fall_back()) (void)ladder->lanes_for(1);  // This plans one lane.
  return ladder;
}

std::shared_ptr<const DeviceKernel> Hasher::device_kernel(const Shape& shape) const {
  refuse_inherited_drivers();
  {
    const runtime::ProcessLock lock;
    for (const auto& kept : device_kernels_) {
      if (kept && kept->shape == shape) return kept;
    }
  }
  const std::shared_ptr<const DeviceKernel> kernel = find_device_kernel(*settings_.device, spec_, shape);
  std::shared_ptr<const DeviceKernel> oldest = kernel;  // It is freed once the lock is.
  const runtime::ProcessLock lock;
  std::ranges::rotate(device_kernels_, device_kernels_.end() - 1);
  device_kernels_.front().swap(oldest);
  return kernel;
}

const Ladder& Hasher::first_use(Use use) const {
  Held& held = uses_[static_cast<size_t>(use)];
  const bool keyed =
      use == Use::keyed_blocks || use == Use::keyed_root || use == Use::pbkdf2 || use == Use::hmac_outer;
  const spec::Spec& function =
      use == Use::root || use == Use::keyed_root ? *spec_.program->root_output : spec_;
  const std::shared_ptr<const Ladder> found =
      find_ladder({function, shape_for(spec_, use), settings_.kernels, keyed});
  const runtime::ProcessLock lock;
  if (!held.owner) held.owner = found;
  held.ladder.store(held.owner.get());
  return *held.owner;
}

const Kernel& Hasher::first_single(bool keyed) const {
  const Kernel& kernel = ladder(keyed ? Use::keyed_blocks : Use::blocks).for_jobs(1);
  if (settings_.kernels.lazy && kernel.portable())
    return kernel;  // It only stands in, so ask again next time.
  singles_[keyed].store(&kernel);
  if (!keyed) short_digests_.enable(kernel.direct());
  return kernel;
}

// A running total for each size. Threads and sizes that share a slot may lose counts, which only puts off
// compiling.
bool Hasher::repays(size_t size, size_t count) const {
  constexpr unsigned size_bits = 16;
  const uint64_t needed = messages_to_repay_a_block * mode_.padded_blocks(size);
  if (count >= needed) return true;
  std::atomic<uint64_t>& slot = fixed_totals_[size % fixed_totals_.size()];
  const uint64_t before = slot.load(std::memory_order_relaxed);
  const uint64_t total = (static_cast<uint16_t>(before) == size ? before >> size_bits : 0) + count;
  slot.store(total >= needed ? 0 : total << size_bits | size, std::memory_order_relaxed);
  return total >= needed;
}

const Ladder* Hasher::fixed_ladder(size_t size, size_t count, std::shared_ptr<const Ladder>& keep,
                                   bool hmac) const {
  const auto blocks_of = [&](size_t bytes) {
    return mode_.padded_blocks(bytes) + mode_.squeezes(spec_.digest_size());
  };
  if (blocks_of(size) + (hmac ? blocks_of(spec_.digest_size()) : 0) > most_fixed_blocks ||
      spec::tree::is_needed(mode_, size, spec_.digest_size()) || !settings_.kernels.provider.generates_code())
    return nullptr;
  for (const Held& held : fixed_) {
    const Ladder* ladder = held.ladder.load(std::memory_order_acquire);
    if (ladder == nullptr) break;
    if (ladder->key().shape.input_size() == size && ladder->key().wipe == hmac) return ladder;
  }
  if (!repays(size, count)) return nullptr;

  KernelSettings repaid = settings_.kernels;
  repaid.lazy = false;
  keep = find_ladder({spec_, hmac ? hmac_shape(spec_, size) : Shape::fixed(size), std::move(repaid), hmac});
  const runtime::ProcessLock lock;
  for (Held& held : fixed_) {
    if (held.owner && held.owner != keep) continue;
    held.owner = keep;
    held.ladder.store(keep.get());
    break;
  }
  return keep.get();
}

}  // namespace hashjit::engine
