// The job that a kernel does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/lane.hpp"
#include "spec/spec.hpp"

namespace hashjit::codegen {

struct Part {
  enum class Kind : uint8_t {
    constant,
    input,    // the next `size` bytes of the lane's input
    secret,   // the next `size` bytes of those that all lanes share
    counter,  // the low `size` bytes of the lane's counter
    digest,   // of the message before; in the first message, of the iteration before
  };
  Kind kind = Kind::constant;
  size_t size = 0;             // of an input, a secret or a counter
  bool big_endian = true;      // of a counter
  std::vector<uint8_t> bytes;  // of a constant

  bool operator==(const Part&) const = default;
};

struct Message {
  // Set where hashing starts from the lane's next state: the bytes, in whole blocks, behind that state.
  std::optional<uint64_t> midstate;
  std::vector<Part> parts;

  bool operator==(const Message&) const = default;
};

struct Shape {
  enum class Kind : uint8_t {
    // Compresses `count` blocks at `input` from `state`, and writes the state to `output`, which may be
    // `state`.
    blocks,
    // Hashes the last bytes of a message from `state`, pads them, and writes the digest. Each lane has a
    // MessageEnd, and `count` is at least the blocks that any lane needs, squeezes included. A tree gives a
    // whole chaining value, whatever the digest's size.
    messages,
    // Hashes `count` items in each lane. From one item to the next, `input`, `counter` and `output` move
    // on by one item for each lane of the kernel, so that neighbouring lanes take neighbouring items.
    // Outputs don't overlap inputs.
    batch,
    // Replaces the digest at `output` `count` times. The input stays, and the counter goes up by one
    // after each iteration, but not in memory.
    chain,
    // A chain of HMACs from the inner and outer states. `output` holds U, then the xor of every U so far.
    pbkdf2,
  };
  Kind kind = Kind::blocks;
  std::vector<Message> messages;  // hashed in turn; the last one's digest is the result

  static Shape blocks();
  static Shape whole_messages();
  static Shape fixed(size_t bytes);
  static Shape chain();
  static Shape pbkdf2(const spec::Spec& spec);

  // Whether each iteration takes the next block of a lane's input.
  [[nodiscard]] bool reads_blocks() const { return kind == Kind::blocks || kind == Kind::messages; }
  [[nodiscard]] size_t input_size() const;  // of all input parts together
  [[nodiscard]] size_t secret_size() const;
  [[nodiscard]] size_t midstates() const;
  // Where the secret starts behind a lane's `state`.
  [[nodiscard]] size_t midstates_size(const spec::Spec& spec) const {
    return midstates() * spec.state_size();
  }
  [[nodiscard]] bool has_counter() const;

  bool operator==(const Shape&) const = default;
};

// The most bytes in all of a shape's messages, without their padding.
inline constexpr size_t max_shape_bytes = size_t{64} * 1024;
// The most bytes of a shape's midstates and secret together, if it has a secret.
inline constexpr size_t max_shared_bytes = 1024;
// The compiler unrolls all the blocks of a kernel, and takes no more than these.
inline constexpr size_t max_shape_blocks = 16;

Regions regions_of(const spec::Spec& spec, const Shape& shape);

// The compressions in one iteration, padding included.
size_t block_count(const spec::Spec& spec, const Shape& shape);

// Whether a message or its digest is beyond one chunk of a tree. No kernel is compiled for such a shape.
bool needs_tree(const spec::Spec& spec, const Shape& shape);

// Whether the shape has more blocks than are worth unrolling: the code would be slow to compile, and outgrow
// the core's cache of decoded instructions. The engine runs such a shape on the kernel for `blocks`.
bool is_long(const spec::Spec& spec, const Shape& shape);

// Throws Unsupported beyond max_shape_blocks. The message starts with `user`, which needs the shape as one
// kernel.
void require_unrollable(const spec::Spec& spec, const Shape& shape, std::string_view user);

// Reads `blocks`, `messages`, `fixed:BYTES`, `chain`, `pbkdf2` or `layout:TEXT`. docs/library.md has the
// layouts' grammar. Throws std::invalid_argument that names the cause.
Shape parse_shape(const spec::Spec& spec, std::string_view text);
std::string to_string(const Shape& shape);

}  // namespace hashjit::codegen
