// Whole blocks are hashed where they lie. Only the odd bytes before and after them are copied.
#include "engine/run/partial_hash.hpp"

namespace hashjit::engine {

uint64_t PartialHash::next_blocks(const Hasher& hasher, Piece& piece, codegen::Lane& lane) {
  const spec::Mode& mode = hasher.mode();
  const size_t waiting = piece.starts_a_block ? 0 : pending_size(hasher);
  const auto [blocks, rest] = mode.split(waiting + piece.size);
  const bool is_direct = waiting == 0 && blocks != 0;
  const size_t taken = is_direct ? piece.size - rest : std::min(piece.size, mode.block_size() - waiting);
  if (!is_direct) std::copy_n(piece.data, taken, pending.data() + waiting);
  lane = {state.data(), is_direct ? piece.data : pending.data(), nullptr, state.data()};
  length += taken;
  piece = {piece.data + taken, piece.size - taken, blocks != 0};
  return is_direct ? blocks : std::min<uint64_t>(blocks, 1);
}

void PartialHash::absorb(const Hasher& hasher, const Kernel& kernel, Piece piece) {
  for (codegen::Lane lane; piece.size != 0;) {
    if (const uint64_t blocks = next_blocks(hasher, piece, lane); blocks != 0) kernel(&lane, blocks);
  }
}

}  // namespace hashjit::engine
