// The C function that hashes a whole message. A length that is known only at run time is no part of the IR,
// so each mode's steps are spelled here, around the function for `blocks`.
#include "codegen/outputs/common.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "codegen/compiled.hpp"
#include "codegen/outputs/outputs.hpp"
#include "spec/portable.hpp"
#include "spec/tree.hpp"

namespace hashjit::codegen {
namespace {

std::string first_state(const spec::Spec& spec) {
  std::array<uint8_t, spec::max_state_size> iv;
  spec::initial_state(spec, iv.data());
  std::string bytes;
  for (size_t i = 0; i < spec.state_size(); ++i)
    bytes += fmt::format("{}0x{:02x},", i % 16 == 0 ? "\n    " : " ", iv[i]);
  return fmt::format("  uint8_t state[{}] = {{{}\n  }};", spec.state_size(), bytes);
}

// A statement that sets one of the state's mode words.
std::string set_mode_word(const spec::Spec& spec, size_t index, std::string_view value) {
  const size_t size = spec.word_size(), first = spec.state_size() - spec.mode().mode_bytes() + index * size;
  return fmt::format(
      "  for (size_t i = 0; i < {}; ++i) state[{}] = (uint8_t)((uint64_t)({}) >> 8 * i);", size,
      spec.big_endian() ? fmt::format("{} - i", first + size - 1) : fmt::format("{} + i", first), value);
}

// Runs the blocks that `split` gives, and leaves the rest in `tail`.
void write_body(Text& text, const spec::Spec& spec) {
  const size_t block = spec.block_size();
  text.line("\n  // Hash the blocks that need no ending, and keep the rest.");
  text.line("  uint8_t tail[2 * {}] = {{0}};", block);
  text.line("  const size_t blocks = {} / {}, rest = size - blocks * {};",
            spec.mode().closes() ? "(size - (size != 0))" : "size", block, block);
  text.line("  for (size_t i = 0; i < rest; ++i) tail[i] = bytes[size - rest + i];");
  text.line("  {}(state, bytes, state, blocks);", function_name(spec, Shape::blocks()));
}

// Pads the tail or closes the state, and gives the count of the tail's blocks.
std::string write_ending(Text& text, const spec::Spec& spec) {
  const spec::Mode mode = spec.mode();
  const size_t block = mode.block_size();
  if (mode.kind() == spec::Mode::Kind::haifa) {
    text.line("\n  // Set the counter, which the last block will move on to `size`, and mark that block.");
    const std::string before = fmt::format("(uint64_t)size - {}", block);
    text.line("{}", set_mode_word(spec, 0, before));
    text.line("{}", set_mode_word(spec, 1,
                                  spec.word_bits == 32 ? "(" + before + ") >> 32"
                                                       : fmt::format("-(size < {})", block)));
    text.line("{}", set_mode_word(spec, 2, "-1"));
    return "1";
  }
  text.line("\n  // Pad the rest.");
  text.line("  tail[rest] = {:#x};", mode.first_pad());
  if (mode.kind() == spec::Mode::Kind::sponge) {
    text.line("  tail[{}] ^= {:#x};", block - 1, mode.last_pad());
    return "1";
  }
  if (mode.length_size() == 0) return "1";
  const size_t room = mode.room(1);
  text.line("  const size_t end = {};", room == 0 ? fmt::format("2 * {}", block)
                                                  : fmt::format("rest < {0} ? {1} : 2 * {1}", room, block));
  text.line("  for (size_t i = 0; i < {}; ++i) tail[{}] = (uint8_t)((uint64_t)size << 3 >> 8 * i);",
            std::min(mode.length_size(), sizeof(uint64_t)),
            spec.big_endian() ? "end - 1 - i" : fmt::format("end - {} + i", mode.length_size()));
  return fmt::format("end / {}", block);
}

// The left subtree has the largest power of two of chunks that leaves a byte for the right one.
void write_subtree(Text& text, const spec::Spec& spec) {
  namespace tree = spec::tree;
  if (spec.digest_size() > tree::value_size)
    throw Unsupported("emitted C gives at most 256 bits of a tree's output");
  const std::string blocks = function_name(spec, Shape::blocks());
  const uint32_t flags = spec.mode().flags();
  text.line(
      R"(// Gives the value of a subtree that starts at chunk number `chunk`. `root` is the root's flag, or 0.
static void {0}_subtree(const uint8_t *bytes, size_t size, uint64_t chunk, unsigned root, uint8_t *value) {{
{1}
  if (size > {2}) {{
    uint8_t children[64];
    size_t left = {2};
    while (left < size - left) left *= 2;
    {0}_subtree(bytes, left, chunk, 0, children);
    {0}_subtree(bytes + left, size - left, chunk + left / {2}, 0, children + 32);
  {3}
    {4}(state, children, state, 1);
    for (size_t i = 0; i < 32; ++i) value[i] = state[i];
    return;
  }})",
      identifier(spec), first_state(spec), tree::chunk_size,
      set_mode_word(spec, 3, fmt::format("{} | root", tree::parent | flags)), blocks);
  text.line("{}\n{}", set_mode_word(spec, 0, "chunk"), set_mode_word(spec, 1, "chunk >> 32"));
  write_body(text, spec);
  text.line("\n  // The last block has its own length and flags.");
  text.line("{}\n{}", set_mode_word(spec, 2, "rest"),
            set_mode_word(spec, 3,
                          fmt::format("(blocks == 0 ? {} : 0) | {} | root", tree::chunk_start,
                                      tree::chunk_end | flags)));
  text.line("  {}(state, tail, state, 1);\n  for (size_t i = 0; i < 32; ++i) value[i] = state[i];\n}}\n",
            blocks);
}

}  // namespace

void write_c_digest(Text& text, const spec::Spec& spec, std::string_view head) {
  const bool is_tree = spec.mode().kind() == spec::Mode::Kind::blake3_tree;
  const std::string blocks = function_name(spec, Shape::blocks());
  if (is_tree) write_subtree(text, spec);
  text.line("{} {{\n  const uint8_t *const bytes = (const uint8_t *)data;", head);
  if (is_tree) {
    text.line("  uint8_t state[32];\n  {}_subtree(bytes, size, 0, {}, state);", identifier(spec),
              spec::tree::root);
  } else {
    text.line("{}", first_state(spec));
    write_body(text, spec);
    const std::string tail_blocks = write_ending(text, spec);
    text.line("  {}(state, tail, state, {});", blocks, tail_blocks);
    if (spec.finish) text.line("  {}_finish(state, tail, state, 1);", identifier(spec));
  }
  if (spec.mode().squeezes(spec.digest_size()) == 0) {
    text.line("  for (size_t i = 0; i < {}; ++i) out[i] = state[i];", spec.digest_size());
  } else {
    text.line(R"(  const uint8_t zeros[{0}] = {{0}};
  for (size_t i = 0; i < {1}; ++i) {{
    if (i != 0 && i % {0} == 0) {2}(state, zeros, state, 1);
    out[i] = state[i % {0}];
  }})",
              spec.block_size(), spec.digest_size(), blocks);
  }
  if (spec.digest_bits % 8 != 0)
    text.line("  out[{}] &= 0x{:02x};", spec.digest_size() - 1, spec.last_digest_mask());
  text.line("}}");
}

}  // namespace hashjit::codegen
