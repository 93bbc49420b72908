#include "spec/tree.hpp"

#include "spec/portable.hpp"
#include "spec/words.hpp"

namespace hashjit::spec::tree {
namespace {

void add_flag(const Mode& mode, uint32_t flag, uint8_t* state) {
  uint32_t flags = 0;
  load_words(mode.big_endian(), place_of(ModeWord::flags, state), &flags, 1);
  set_flags(mode, flags | flag, state);
}

}  // namespace

void start_chunk(const Spec& spec, uint64_t number, uint8_t* state) {
  initial_state(spec, state);
  set_number(spec.mode(), number, state);
}

void start_parent(const Spec& spec, uint8_t* state) {
  initial_state(spec, state);
  set_flags(spec.mode(), parent, state);
}

void end_chunk(const Mode& mode, uint64_t total, uint8_t* state) {
  set(mode, ModeWord::length, mode.split(total).rest, state);
  add_flag(mode, chunk_end, state);
}

void make_root(const Mode& mode, uint64_t number, uint8_t* state) {
  set_number(mode, number, state);
  add_flag(mode, root, state);
}

}  // namespace hashjit::spec::tree
