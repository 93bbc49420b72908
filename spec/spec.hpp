// A hash function as a value, and its text forms.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/mode.hpp"
#include "spec/primitive.hpp"
#include "spec/program.hpp"

namespace hashjit::spec {

// Which keys a spec has. Saved states hold these numbers, so they never change.
enum class Family : uint8_t {
  sha2 = 0,
  sha1 = 1,
  md5 = 2,
  ripemd128 = 3,
  ripemd160 = 4,
  ripemd256 = 5,
  ripemd320 = 6,
  program = 7,  // any other program
};

// Three right rotations. The last amount of a small sigma is a shift.
using Sigma = std::array<unsigned, 3>;

inline constexpr size_t max_block_size = 256;
inline constexpr size_t max_state_size = 256;
inline constexpr size_t max_digest_size = 64;
inline constexpr std::array<uint8_t, max_block_size> zero_block{};  // for squeezing a sponge
inline constexpr unsigned max_rounds = 1024;
inline constexpr size_t max_text_size = size_t{64} * 1024;

// Runs one block onto a state. A sponge's code is only its permutation, and ignores the block.
using BuiltCode = void (*)(uint8_t* state, const uint8_t* block);
class Interpreter;
struct KeptPrimitive;

// Every key resolved. Words are held in the low `word_bits` bits.
struct Spec {
  Family family = Family::sha2;
  unsigned word_bits = 32;
  unsigned rounds = 0;
  unsigned digest_bits = 0;
  // Only the families set `first_round` and `feed_forward`. Other programs keep theirs in `parameters`.
  unsigned first_round = 0;
  bool feed_forward = true;
  // sha2 and md5: one a round, from 0 to `end_round`. sha1: one a stage. RIPEMD: the same, left line first.
  std::vector<uint64_t> constants;
  std::vector<uint64_t> iv;                                          // the whole state, with any mode words
  Sigma big_sigma0{}, big_sigma1{}, small_sigma0{}, small_sigma1{};  // zero outside sha2
  std::string name;  // the `name` key, or empty; no part of the function
  // Null outside Family::program. The fields above only repeat what it defined, and `rounds` counts the
  // rounds of its primitive.
  std::shared_ptr<const HashProgram> program;
  // Portable code is one of these two. The build makes code for the block function of each standard hash.
  BuiltCode built = nullptr;
  std::shared_ptr<const Interpreter> interpreter;
  std::shared_ptr<KeptPrimitive> primitive;  // see `primitive_of`
  // Null, or a function whose block function is the program's finishing step, and ignores its block.
  std::shared_ptr<const Spec> finish;

  [[nodiscard]] unsigned end_round() const { return first_round + rounds; }  // one past the last that runs
  [[nodiscard]] size_t word_size() const { return word_bits / 8; }
  [[nodiscard]] size_t block_size() const { return program ? program->mode.block_size() : 16 * word_size(); }
  [[nodiscard]] size_t state_size() const { return iv.size() * word_size(); }
  [[nodiscard]] size_t digest_size() const { return (digest_bits + 7) / 8; }
  [[nodiscard]] uint8_t last_digest_mask() const { return 0xFF << (8 * digest_size() - digest_bits); }
  [[nodiscard]] bool big_endian() const {
    return program ? program->mode.big_endian() : family == Family::sha2 || family == Family::sha1;
  }
  [[nodiscard]] Mode mode() const {
    return program ? program->mode : Mode::merkle_damgard(block_size(), 2 * word_size(), big_endian());
  }
  [[nodiscard]] bool needs_argument() const { return program && !program->needed_argument.empty(); }
  [[nodiscard]] std::span<const uint64_t> own_iv() const {
    return {iv.data(), iv.size() - mode().mode_words()};
  }
};

// Equal resolved values, whatever the names.
bool same_function(const Spec& a, const Spec& b);

// The block function, as the compiler takes it. The first call for a standard hash runs its program, which
// takes about as long as compiling a small kernel.
std::shared_ptr<const Primitive> primitive_of(const Spec& spec);

// Whether `primitive_of` is sure to give equal results. The comparison allocates nothing.
bool same_primitive(const Spec& a, const Spec& b);

// A catalogue hash's program, with its values as the defaults and its own known answer. Throws
// std::invalid_argument for a user's program.
std::string catalogue_program(const Spec& spec);

// Reads inline text, TOML or a program. After the last two, a line such as `,rounds=20,iv=1:2` overrides
// their keys. Throws std::invalid_argument that names the key or the line, and the cause.
Spec parse(std::string_view text);

// As if the text's `rounds` key had this value. The result has no `name`, which was another function's.
Spec parse(std::string_view text, unsigned rounds);

// The value of the `rounds` key. A program may make several of `Spec::rounds` for each, or have no such key.
std::optional<unsigned> rounds_key(const Spec& spec);

// The short inline form that parses back to the same function. The `name` key is no part of a function,
// and is left out. A user's program gives `program:` and a digest, which doesn't parse back.
std::string canonical_text(const Spec& spec);

// The catalogue's names, with sha512/224 and sha512/256 standing for every sha512/T.
std::vector<std::string> catalogue_names();

}  // namespace hashjit::spec
