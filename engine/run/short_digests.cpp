// The one padding routine, which the compiler folds for each class of size.
#include "engine/run/short_digests.hpp"

#include <utility>

#include "engine/kernels/lane_outputs.hpp"
#include "engine/kernels/provider.hpp"
#include "engine/run/tail_writer.hpp"
#include "runtime/fixed_timing.hpp"
#include "spec/portable.hpp"

namespace hashjit::engine {
namespace {

constexpr size_t block_size = 64;
constexpr spec::Mode usual_mode(bool big_endian) {
  return spec::Mode::merkle_damgard(block_size, 8, big_endian);
}

}  // namespace

ShortDigests::ShortDigests(const spec::Spec& spec)
    : big_endian_(spec.big_endian()),
      fits_(spec.mode() == usual_mode(big_endian_) && is_digest_the_state(spec)) {
  if (fits_) spec::initial_state(spec, iv_.data());
}

void ShortDigests::enable(codegen::KernelFunction kernel) {
  if (!fits_ || kernel == nullptr) return;
  kernel_.store(kernel);
  limit_.store(8 * size_classes);
}

template <size_t words>
int ShortDigests::digest(const ShortDigests& self, const uint8_t* data, size_t size, uint8_t* out) {
  constexpr size_t blocks = usual_mode(true).padded_blocks(8 * words);
  const runtime::FixedTiming fixed_timing;
  alignas(16) std::array<uint8_t, blocks * block_size> tail;
  TailWriter(usual_mode(self.big_endian_)).write(data, 8 * words | size % 8, size, blocks, tail.data());
  const codegen::Lane lane{self.iv_.data(), tail.data(), nullptr, out};
  call_generated(self.kernel_.load(std::memory_order_relaxed), &lane, blocks);
  return 0;
}

constinit const std::array<ShortDigests::Digest, ShortDigests::size_classes> ShortDigests::by_words =
    []<size_t... words>(std::index_sequence<words...>) {
      return std::array{&digest<words>...};
    }(std::make_index_sequence<size_classes>());

}  // namespace hashjit::engine
