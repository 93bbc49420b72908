#include "engine/run/framing.hpp"

#include <algorithm>

namespace hashjit::engine {

uint8_t* copy_states(const Hasher& hasher, const Framing& framing, uint8_t* to) {
  const size_t size = hasher.spec().state_size();
  to = std::copy_n((framing.prefix() != nullptr ? framing.inner.state : hasher.iv()).data(), size, to);
  return framing.has_outer() ? std::copy_n(framing.outer.state.data(), size, to) : to;
}

uint8_t* copy_bytes(const Framing& framing, Piece secret, uint8_t* to) {
  for (const Piece piece : {framing.head, secret, framing.tail}) to = std::copy_n(piece.data, piece.size, to);
  return to;
}

WipedVector<uint8_t> shared_bytes(const Hasher& hasher, const codegen::Shape& shape, const uint8_t* secret) {
  const Binding& binding = *hasher.binding();
  WipedVector<uint8_t> bytes(regions_of(hasher.spec(), binding.around(shape)).state.size);
  std::vector<size_t> sizes;
  for (const codegen::Message& message : shape.messages)
    sizes.push_back(codegen::Shape{shape.kind, {message}}.secret_size());
  runtime::without_traces([&] {
    uint8_t* to = bytes.data();
    for (size_t i = 0; i < sizes.size(); ++i) to = copy_states(hasher, binding, to);
    for (const size_t size : sizes)
      to = copy_bytes(binding, {std::exchange(secret, secret + size), size}, to);
  });
  return bytes;
}

namespace {

void finish_with_outer(Call& call, const Framing* framing, const PartialHash& message, Cut cut,
                       uint8_t* out) {
  if (framing == nullptr || !framing->has_outer()) return finish(call, message, cut, out);
  alignas(16) DigestBytes digest;
  finish(call, message, cut, digest.data());
  digest_alone(call, &framing->outer, {digest.data(), cut.size}, cut, out);
}

// Adds a piece and the tail to a copy of `so_far`, or to a new message. That takes more stack than a Call
// wipes.
[[gnu::noinline]] void finish_in_pieces(Call& call, const Framing& framing, const PartialHash* so_far,
                                        Piece piece, Cut cut, uint8_t* out) {
  runtime::without_traces(call.message_stack(), [&] {
    PartialHash message;
    so_far != nullptr ? message.assign(call.hasher(), *so_far)
                      : begin_framed(call.hasher(), &framing, message);
    update(call, message, piece);
    update(call, message, framing.tail);
    finish_with_outer(call, &framing, message, cut, out);
  });
}

}  // namespace

void finish_framed(Call& call, const Framing* framing, const PartialHash& message, Cut cut, uint8_t* out) {
  if (framing == nullptr || framing->tail.size == 0)
    return finish_with_outer(call, framing, message, cut, out);
  finish_in_pieces(call, *framing, &message, {}, cut, out);
}

void digest_framed(Call& call, const Framing* framing, Piece message, Cut cut, uint8_t* out) {
  if (framing == nullptr) return digest_alone(call, nullptr, message, cut, out);
  if (framing->has_bytes()) return finish_in_pieces(call, *framing, nullptr, message, cut, out);
  if (!framing->has_outer()) return digest_alone(call, framing->prefix(), message, cut, out);
  alignas(16) DigestBytes digest;
  digest_alone(call, &framing->inner, message, cut, digest.data());
  digest_alone(call, &framing->outer, {digest.data(), cut.size}, cut, out);
}

void digest_message(const Hasher& hasher, Piece message, Cut cut, uint8_t* out) {
  const Binding* const binding = hasher.binding().get();
  if (binding != nullptr && !binding->has_bytes() && message.size <= short_message_size &&
      cut == digest_cut(hasher.spec()) && fits_a_lane(hasher.mode(), binding->prefix(), message.size, cut)) {
    const Kernel& kernel = hasher.single();
    return runtime::without_traces([&] { framed_in_lane(hasher, kernel, *binding, message, out); });
  }
  Call call(hasher, {.blocks = blocks_in(hasher, static_cast<double>(message.size + cut.size))});
  call.run([&] { digest_framed(call, binding, message, cut, out); });
}

}  // namespace hashjit::engine
