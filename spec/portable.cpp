#include "spec/portable.hpp"

#include "spec/interpreter.hpp"

namespace hashjit::spec {
namespace {

// Sponges of all rates share a permutation's code, so their blocks are taken in here.
template <typename Word>
void absorb(uint8_t* state, const uint8_t* block, size_t size) {
  for (size_t at = 0; at < size; at += sizeof(Word))
    store_word(false, load_word<Word>(false, state + at) ^ load_word<Word>(false, block + at), state + at);
}

}  // namespace

void initial_state(const Spec& spec, uint8_t* state) {
  for (size_t i = 0; i < spec.iv.size(); ++i) {
    if (spec.word_bits == 64) {
      store_word(spec.big_endian(), spec.iv[i], state + 8 * i);
    } else {
      store_word(spec.big_endian(), static_cast<uint32_t>(spec.iv[i]), state + 4 * i);
    }
  }
}

void compress(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count) {
  if (spec.built == nullptr) return spec.interpreter->compress(state, blocks, count);
  const size_t size = spec.block_size(), absorbed = spec.mode().kind() == Mode::Kind::sponge ? size : 0;
  for (; count > 0; --count, blocks += size) {
    spec.word_bits == 64 ? absorb<uint64_t>(state, blocks, absorbed)
                         : absorb<uint32_t>(state, blocks, absorbed);
    spec.built(state, blocks);
  }
}

std::vector<Round> trace(const Spec& spec, const uint8_t* state, const uint8_t* block) {
  const std::shared_ptr<const Primitive> primitive = primitive_of(spec);
  const std::vector<uint64_t> values = node_values(*primitive, spec.big_endian(), state, block);
  std::vector<Round> rounds;
  for (const TracedRound& traced : primitive->traced) {
    Round& round = rounds.emplace_back();
    for (const WordId id : traced.schedule) round.schedule.push_back(values[id]);
    for (const WordId id : traced.variables) round.variables.push_back(values[id]);
  }
  return rounds;
}

}  // namespace hashjit::spec
