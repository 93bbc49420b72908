// The job that a kernel does.
#pragma once

#include <array>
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
    decimal,  // the low `size` digits of the lane's counter
    digest,   // of the message before; in the first message, of the iteration before
  };
  Kind kind = Kind::constant;
  size_t size = 0;             // of an input, a secret or a counter of either kind
  bool big_endian = true;      // of a counter
  std::vector<uint8_t> bytes;  // of a constant
  bool is_trimmed = false;     // A decimal has no leading zeros, so its `size` is only the most.

  bool operator==(const Part&) const = default;
};

struct Message {
  // Set where hashing starts from the lane's next state: the bytes, in whole blocks, behind that state.
  std::optional<uint64_t> midstate;
  std::vector<Part> parts;

  bool operator==(const Message&) const = default;
};

// What a lane's `counter` points to. Only a shape with a decimal reads beyond the value.
struct Counter {
  static constexpr size_t max_digits = 20;
  // A search counts in the last four digits, so its results hold only up to the next multiple of this.
  static constexpr uint64_t decimal_lap = 10'000;

  uint64_t value;
  std::array<uint8_t, 24> digits;  // as text, with leading zeros

  static Counter spelt(uint64_t value);
  static size_t digits_in(uint64_t value);
  static uint64_t highest_with(size_t digits);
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
    // Tries `count` counters from the lane's, and writes as one word how many miss before the first hit. The
    // input stays. Behind it lie a mask and then a target for the digest's compared bytes.
    search,
    // For a tree's `root_output`: writes `count` blocks of output back to back.
    // The first block has the number that stands in `state`, and each later one the next.
    // The root's block is at `input`.
    outputs,
  };
  Kind kind = Kind::blocks;
  std::vector<Message> messages;                // hashed in turn; the last one's digest is the result
  size_t compared_from = 0, compared_size = 0;  // the bytes of the digest that a search looks at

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
  [[nodiscard]] bool has_counter() const;  // of either kind
  [[nodiscard]] bool has_decimal() const;
  [[nodiscard]] uint64_t counter_period() const;  // after which the messages repeat, or UINT64_MAX
  // The shape for counters of so many digits. Trimmed decimals have a kernel only for each such shape.
  [[nodiscard]] Shape with_digits(size_t digits) const;
  [[nodiscard]] bool is_hit(const uint8_t* digest, const uint8_t* mask_and_target) const;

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

// Throws Unsupported beyond max_shape_blocks or one chunk of a tree. The message starts with `user`, which
// needs the shape as one kernel.
void require_unrollable(const spec::Spec& spec, const Shape& shape, std::string_view user);

// docs/library.md has the layouts' grammar. Bad text throws std::invalid_argument that names the cause.
Shape parse_layout(const spec::Spec& spec, std::string_view text);
// Reads `blocks`, `messages`, `fixed:BYTES`, `chain`, `pbkdf2`, `layout:TEXT` or `search:FROM+BYTES:TEXT`.
Shape parse_shape(const spec::Spec& spec, std::string_view text);
std::string to_string(const Shape& shape);

}  // namespace hashjit::codegen
