// A hash function that is ready to run: what stands behind a hashjit_hash. A hasher finds each shape's
// kernels on first use and keeps them, so that later calls take no lock.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>

#include "engine/kernels/ladder.hpp"
#include "engine/kernels/lane_outputs.hpp"
#include "engine/kernels/lane_room.hpp"
#include "engine/kernels/settings.hpp"
#include "engine/run/binding.hpp"
#include "engine/run/lane_costs.hpp"
#include "engine/run/short_digests.hpp"
#include "engine/run/tail_writer.hpp"
#include "spec/portable.hpp"

namespace hashjit::engine {

using DigestBytes = std::array<uint8_t, spec::max_digest_size>;

struct BoundForms;

class Hasher {
 public:
  // The shapes that the engine itself asks for. Keyed kernels wipe their traces. A bound hash gets only
  // those, and from `chain` on, its messages have its framing.
  enum class Use : uint8_t {
    blocks,
    keyed_blocks,
    messages,
    keyed_messages,
    root,
    keyed_root,
    finish,
    pbkdf2,
    hmac_outer,
    chain,
    bitcoin_nodes,
    tagged_nodes,
    plain_nodes
  };

  Hasher(spec::Spec spec, Settings settings);
  // A bound hash, with the other's text.
  Hasher(const Hasher& other, Settings settings, std::shared_ptr<const Binding> binding);
  ~Hasher();

  // Whether the hash is neither bound nor needs to be.
  [[nodiscard]] bool is_plain() const { return is_plain_; }
  [[nodiscard]] const std::shared_ptr<const Binding>& binding() const { return binding_; }
  // What the program has made of arguments so far.
  [[nodiscard]] const runtime::Once<BoundForms>& bound_forms() const { return bound_forms_; }

  [[nodiscard]] const spec::Spec& spec() const { return spec_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const spec::Mode& mode() const { return mode_; }
  [[nodiscard]] const TailWriter& tail_writer() const { return tail_writer_; }
  [[nodiscard]] const ShortDigests& short_digests() const { return short_digests_; }
  [[nodiscard]] const BreakEven& break_even() const { return break_even_; }
  [[nodiscard]] const State& iv() const { return iv_; }
  [[nodiscard]] bool digest_is_state() const { return digest_is_state_; }
  [[nodiscard]] bool is_tree() const { return mode_.kind() == spec::Mode::Kind::blake3_tree; }
  [[nodiscard]] size_t state_pitch() const { return state_pitch_; }

  // A usual state takes a few moves, and no call.
  void copy_state(const State& from, State& to) const {
    if (state_pitch_ == usual_state_size) [[likely]] {
      std::memcpy(to.data(), from.data(), usual_state_size);
    } else {
      to = from;
    }
  }

  [[nodiscard]] const Ladder& ladder(Use use) const {
    return uses_[static_cast<size_t>(use)].get([this, use] { return find_use(use); });
  }
  // From the cache, and held by the caller alone. PBKDF2's kernels, those with a secret and a bound hash's
  // are keyed.
  [[nodiscard]] std::shared_ptr<const Ladder> ladder_for(const codegen::Shape& shape) const;
  // As `ladder_for`, for a user's layout. Throws codegen::Unsupported now where a named backend can't serve
  // it.
  [[nodiscard]] std::shared_ptr<const Ladder> layout_ladder(const codegen::Shape& shape) const;

  // The kernels for messages of one size, once enough of them have been hashed to repay compiling; or null.
  // If the hasher can hold no more, `keep` holds them. With `hmac` they compute an HMAC from a key's two
  // states.
  const Ladder* fixed_ladder(size_t size, size_t count, std::shared_ptr<const Ladder>& keep,
                             bool hmac = false) const;

  // The kernel on the settings' device. The result must not outlive the hasher.
  [[nodiscard]] std::shared_ptr<const DeviceKernel> device_kernel(const codegen::Shape& shape) const;

  // The `blocks` kernel for one message.
  [[nodiscard]] const Kernel& single(bool keyed = false) const {
    const Kernel* kernel = singles_[keyed].load(std::memory_order_acquire);
    return kernel != nullptr ? *kernel : first_single(keyed);
  }
  // The kernel for the finishing step, or null. `single` has compiled it.
  [[nodiscard]] const Kernel* finisher() const { return spec_.finish ? &find_finisher() : nullptr; }

 private:
  Hasher(spec::Spec spec, Settings settings, std::string text, std::shared_ptr<const Binding> binding);
  const Kernel& find_finisher() const;
  std::shared_ptr<const Ladder> find_use(Use use) const;
  const Ladder* find_held(const auto& is_wanted) const;
  std::shared_ptr<const Ladder> find_and_hold(const KernelKey& key) const;
  const Kernel& first_single(bool keyed) const;
  bool own_size_pays(size_t size, size_t count, bool keyed) const;

  mutable ShortDigests short_digests_;
  alignas(16) State iv_{};
  mutable std::array<std::atomic<const Kernel*>, 2> singles_{};
  spec::Mode mode_;
  TailWriter tail_writer_;
  bool digest_is_state_, is_plain_;
  size_t state_pitch_;
  std::shared_ptr<const Binding> binding_;
  spec::Spec spec_;
  Settings settings_;
  std::string text_;
  BreakEven break_even_;
  std::array<runtime::Once<Ladder>, static_cast<size_t>(Use::plain_nodes) + 1> uses_;
  std::array<runtime::Once<Ladder>, 16> held_;  // of the first sizes, and the first shapes on a device
  runtime::Once<BoundForms> bound_forms_;
  mutable std::array<std::atomic<uint64_t>, 61> fixed_totals_{};  // by size modulo a prime
};

codegen::Shape shape_for(const spec::Spec& spec, Hasher::Use use);
// Both hashes of an HMAC of `size` bytes, from the key's two states.
codegen::Shape hmac_shape(const spec::Spec& spec, size_t size);

}  // namespace hashjit::engine
