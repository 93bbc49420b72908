// From the text of a hash program to what it defines. docs/programs.md describes the language.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/primitive.hpp"
#include "spec/settings.hpp"

namespace hashjit::spec {

// The call that a program assigns to `mode`. Fields that its kind doesn't have are zero.
struct ModeCall {
  enum class Kind : uint8_t { merkle_damgard, haifa, sponge, blake3_tree };
  Kind kind = Kind::merkle_damgard;
  unsigned block_words = 0;  // a sponge's rate
  unsigned length_words = 0;
  uint8_t first_pad = 0, last_pad = 0, flags = 0;
};

// A call of `param`, with the value that it gave.
struct Parameter {
  std::string key;
  std::string value;  // in the one spelling that an override would have: decimal, or hex words joined by ':'
  bool is_default = true;
};

struct KnownAnswer {
  std::vector<uint8_t> message, digest;
  size_t offset = 0;  // of the call in the text, for `refuse_at`
};

// An argument that a caller gives. A program sees only its size when it runs, and its bytes are symbols.
struct ArgumentSize {
  std::string name;
  size_t size;
};

// What a program makes of its arguments. An input's `value` is a byte's place among those of all the
// arguments. The outputs are the IV's words, the bytes before the message, and those after it.
struct Start {
  Primitive primitive;
  size_t before = 0, after = 0;
};

struct Definition {
  Primitive primitive;
  ModeCall mode;
  bool big_endian = false;
  std::vector<uint64_t> iv;
  unsigned digest_bits = 0;
  std::vector<Parameter> parameters;  // sorted by key
  std::vector<KnownAnswer> known;
  std::string tokens;  // the text without comments, blank lines or layout; identities depend on its format
  std::optional<Primitive> finish;
  std::string needed_argument;  // Where none is given, zeros stand in for it.
  Start start;                  // Where arguments are given, this replaces `iv`, which is zeros.
};

inline constexpr std::string_view program_heading = "# hashjit-program";

// Only the identity of a user's program needs `Definition::tokens`.
enum class Tokens : uint8_t { spelled, dropped };

// Runs a program, with `overrides` for its parameters, and leaves the known answers to the caller. Throws
// std::invalid_argument, which gives the line, the column and the cause, and then shows the line.
Definition define(std::string_view text, std::span<const Setting> overrides = {},
                  Tokens wanted = Tokens::spelled, std::span<const ArgumentSize> given = {});

// Throws as `define` does, about the byte of `text` at `offset`.
[[noreturn]] void refuse_at(std::string_view text, size_t offset, std::string_view cause);

}  // namespace hashjit::spec
