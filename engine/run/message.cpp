#include "engine/run/message.hpp"

#include "engine/run/forest.hpp"
#include "engine/run/output.hpp"
#include "engine/run/tree.hpp"

namespace hashjit::engine {
namespace {

// The slow paths aren't inlined, so that a short message doesn't pay for their frames.
[[gnu::noinline]] void finish_slowly(Call& call, const PartialHash& message, Cut cut, uint8_t* out) {
  if (cut.size > spec::tree::value_size) {
    Output(call, call.hasher(), message).read(call, {out, cut.size});
  } else {
    // A tree's usual digest needs no kernel for long output.
    std::copy_n(value_of(call.single(), root_of(call.hasher(), call.single(), message)).begin(), cut.size,
                out);
  }
  out[cut.size - 1] &= cut.last_mask;
}

[[gnu::noinline]] void digest_slowly(Call& call, const Prefix* prefix, Piece piece, Cut cut, uint8_t* out) {
  if (call.hasher().is_tree() && piece.size <= Forest::longest_message) {
    Forest::hash(call, 1, piece.size, cut.size,
                 [&](Forest& forest) { forest.add_message(prefix, piece, out); });
    return (void)(out[cut.size - 1] &= cut.last_mask);
  }
  PartialHash message(call.hasher(), prefix);
  update(call, message, piece);
  finish(call, message, cut, out);
}

}  // namespace

[[gnu::flatten]] void update(Call& call, PartialHash& message, Piece piece) {
  const Hasher& hasher = call.hasher();
  if (!message.stays_in_one_chunk(hasher, piece.size)) {
    const TreeUpdate one(call, message, piece);
    return TreeUpdate::apply(call, {&one, 1});
  }
  if (!call.may_be_cancelled()) return message.absorb(hasher, call.single(), piece);
  while (piece.size != 0) {
    const size_t size = std::min<uint64_t>(piece.size, Progress::slice * hasher.mode().block_size());
    message.absorb(hasher, call.single(), {piece.data, size});
    piece.drop(size);
    call.count(hasher.mode().padded_blocks(size));
  }
}

[[gnu::flatten]] void finish(Call& call, const PartialHash& message, Cut cut, uint8_t* out) {
  const Hasher& hasher = call.hasher();
  if (cut.size > spec::max_digest_size || !fits_a_lane(hasher.mode(), nullptr, message.length, cut))
    return finish_slowly(call, message, cut, out);
  alignas(16) State scratch;
  write_result(hasher, call.single(), message.ending(), scratch, cut, out);
}

[[gnu::flatten]] void digest_alone(Call& call, const Prefix* prefix, Piece message, Cut cut, uint8_t* out) {
  const Hasher& hasher = call.hasher();
  const bool needs_slices = call.may_be_cancelled() && message.size + cut.size > short_message_size;
  if (needs_slices || !fits_a_lane(hasher.mode(), prefix, message.size, cut))
    return digest_slowly(call, prefix, message, cut, out);
  digest_in_lane(hasher, call.single(), prefix, message.data, message.size, cut, out);
  if (call.may_be_cancelled()) call.count(hasher.mode().padded_blocks(message.size + cut.size));
}

}  // namespace hashjit::engine
