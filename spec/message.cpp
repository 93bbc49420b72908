#include "spec/message.hpp"

#include <algorithm>

#include "spec/portable.hpp"

namespace hashjit::spec {

PortableMessage::PortableMessage(const Spec& spec, const uint8_t* midstate, uint64_t length,
                                 const BlockRunner* runner)
    : spec_(spec), mode_(spec.mode()), runner_(runner), length_(length) {
  initial_state(spec, state_.data());
  std::copy_n(state_.begin(), tree_iv_.size(), tree_iv_.begin());
  if (midstate == nullptr) return;
  std::copy_n(midstate, spec.state_size(), state_.begin());
  if (length == 0) std::copy_n(state_.begin(), tree::value_size, tree_iv_.begin());
}

void PortableMessage::run(uint8_t* state, const uint8_t* block) const {
  runner_ != nullptr ? (*runner_)(state, block) : compress(spec_, state, block, 1);
}

// A full block waits for the next byte, since some modes treat the last one apart.
void PortableMessage::add(std::span<const uint8_t> bytes) {
  while (!bytes.empty()) {
    if (filled_ == mode_.block_size()) hash_full_block();
    const size_t taken = std::min(bytes.size(), mode_.block_size() - filled_);
    std::copy_n(bytes.begin(), taken, &block_[filled_]);
    bytes = bytes.subspan(taken);
    filled_ += taken;
    length_ += taken;
  }
}

void PortableMessage::hash_full_block() {
  if (mode_.kind() != Mode::Kind::blake3_tree || length_ % tree::chunk_size != 0) {
    run(state_.data(), block_.data());
  } else {
    const uint64_t chunks = length_ / tree::chunk_size;
    tree::Node node = last_block_of_chunk();
    size_t level = 0;
    for (; (chunks >> level & 1) == 0; ++level) node = parent_of(subtrees_[level], node);
    run(node.state.data(), node.block.data());
    std::copy_n(node.state.begin(), tree::value_size, subtrees_[level].begin());
    tree::start_chunk(mode_, tree_iv_.data(), chunks, state_.data());
  }
  filled_ = 0;
}

tree::Node PortableMessage::last_block_of_chunk() const {
  tree::Node node{};
  std::copy_n(state_.begin(), tree::state_size, node.state.begin());
  std::copy_n(block_.begin(), filled_, node.block.begin());
  tree::end_chunk(mode_, length_, node.state.data());
  return node;
}

tree::Node PortableMessage::parent_of(const tree::Value& left, tree::Node right) const {
  run(right.state.data(), right.block.data());
  tree::Node node{};
  tree::start_parent(mode_, tree_iv_.data(), node.state.data());
  std::copy_n(right.state.begin(), tree::value_size, std::ranges::copy(left, node.block.begin()).out);
  return node;
}

void PortableMessage::tree_output(std::span<uint8_t> out) const {
  tree::Node node = last_block_of_chunk();
  const uint64_t chunks = (length_ - filled_) / tree::chunk_size;
  // As in a kernel, a midstate's own mode words don't reach the last block.
  if (chunks == 0) mode_.close(&node.state[tree::value_size], length_);
  for (size_t level = 0; chunks >> level != 0; ++level) {
    if ((chunks >> level & 1) != 0) node = parent_of(subtrees_[level], node);
  }
  for (size_t done = 0; done < out.size(); done += tree::block_size) {
    tree::Node root = node;
    tree::make_root(mode_, done / tree::block_size, root.state.data());
    compress(*spec_.program->root_output, root.state.data(), root.block.data(), 1);
    std::copy_n(root.state.begin(), std::min(tree::block_size, out.size() - done), &out[done]);
  }
}

void PortableMessage::output(std::span<uint8_t> out) {
  if (mode_.kind() == Mode::Kind::blake3_tree) return tree_output(out);
  if (mode_.split(filled_).blocks != 0) hash_full_block();
  mode_.pad(block_.data(), filled_, length_);
  mode_.close(state_.data() + spec_.state_size() - mode_.mode_bytes(), length_);
  for (size_t i = 0; i < mode_.padded_blocks(filled_); ++i)
    run(state_.data(), &block_[i * mode_.block_size()]);
  if (spec_.finish) compress(*spec_.finish, state_.data(), zero_block.data(), 1);
  const size_t step = mode_.output_size(spec_.state_size());
  for (size_t done = 0; done < out.size(); done += step) {
    if (done != 0) run(state_.data(), zero_block.data());
    std::copy_n(state_.begin(), std::min(step, out.size() - done), &out[done]);
  }
}

void PortableMessage::digest(uint8_t* out) {
  output({out, spec_.digest_size()});
  out[spec_.digest_size() - 1] &= spec_.last_digest_mask();
}

void digest(const Spec& spec, std::span<const uint8_t> message, uint8_t* out) {
  PortableMessage whole(spec);
  whole.add(message);
  whole.digest(out);
}

}  // namespace hashjit::spec
