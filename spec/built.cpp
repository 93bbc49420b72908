#include "spec/built.hpp"

#include <algorithm>

#include "spec/family.hpp"
#include "spec/identity.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"

namespace hashjit::spec {
namespace {

void append_words(const Primitive& primitive, Words& words) {
  words.insert(words.end(),
               {primitive.word_bits, primitive.state_words, primitive.block_words, primitive.nodes.size()});
  words.insert(words.end(), primitive.outputs.begin(), primitive.outputs.end());
  for (const auto& [op, round, x, y, value] : primitive.nodes) {
    // Two ids fit 56 bits. Only a constant needs a second word.
    words.push_back(static_cast<uint64_t>(op) | uint64_t{x} << 8 |
                    (operand_count(op) == 2 ? y : value) << 36);
    if (op == WordOp::constant) words.push_back(value);
  }
}

}  // namespace

std::string primitive_digest(const Definition& definition) {
  Words words = {static_cast<uint64_t>(definition.mode.kind), definition.big_endian ? 1U : 0U};
  append_words(definition.primitive, words);
  if (definition.finish) append_words(*definition.finish, words);
  return to_hex(sha256_of({reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof words[0]}));
}

const BuiltHash* find_built(std::string_view name) {
  const auto found = std::ranges::find(built_hashes(), name, &BuiltHash::name);
  return found == built_hashes().end() ? nullptr : &*found;
}

const BuiltHash* find_built(const Definition& definition) {
  // The count of nodes spares most programs the digest.
  if (std::ranges::count(built_hashes(), definition.primitive.nodes.size(), &BuiltHash::nodes) == 0)
    return nullptr;
  const auto found = std::ranges::find(built_hashes(), primitive_digest(definition), &BuiltHash::digest);
  return found == built_hashes().end() ? nullptr : &*found;
}

Definition definition_of(const BuiltHash& built) {
  Definition definition;
  definition.primitive.word_bits = built.word_bits;
  definition.primitive.rounds = built.rounds;
  definition.mode = built.mode;
  definition.big_endian = built.big_endian;
  definition.iv = read_list("iv", built.iv, {}, built.word_bits, 0);
  definition.digest_bits = built.digest_bits;
  definition.needed_argument = built.needed_argument;
  if (built.finishing_rounds != 0) definition.finish.emplace().rounds = built.finishing_rounds;
  for (const auto& [key, value] : read_settings(built.parameters))
    definition.parameters.push_back({key, value});
  return definition;
}

}  // namespace hashjit::spec
