// Writes a shape as IR. Every shape calls the same compression. Shapes differ only in which bytes are
// constant, and in what the loop carries from one iteration to the next: a state, a digest, a counter or
// nothing.
#include <algorithm>
#include <utility>

#include "codegen/lower/compressor.hpp"
#include "codegen/lower/last_block.hpp"
#include "codegen/passes/passes.hpp"
#include "spec/tree.hpp"

namespace hashjit::codegen {
namespace {

void append(Bytes& bytes, const Bytes& more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

class ShapeBuilder {
 public:
  ShapeBuilder(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
               Sharing sharing)
      : spec_(spec),
        shape_(shape),
        builder_(spec.word_bits, regions_of(spec, shape)),
        compressor_(builder_, spec, plan, target, sharing),
        carried_(shape.reads_blocks() ? compressor_.state_arrangement() : compressor_.digest_arrangement()),
        carried_size_(shape.reads_blocks() ? spec.state_size()
                                           : compressor_.digest_words() * spec.word_size()) {}

  Program build() {
    if (shape_.kind == Shape::Kind::blocks) {
      blocks();
    } else if (shape_.kind == Shape::Kind::messages) {
      messages();
    } else if (shape_.kind == Shape::Kind::batch) {
      write(builder_, hash_messages({}, memory_bytes(Field::counter, 0, sizeof(Counter))));
    } else if (shape_.kind == Shape::Kind::search) {
      search();
    } else if (shape_.kind == Shape::Kind::outputs) {
      outputs();
    } else {
      chain();
    }
    return builder_.finish();
  }

 private:
  // Registers that the loop carries.
  using Carried = std::vector<Expr>;

  Expr word(uint64_t value) { return builder_.splat(Type::word, value); }

  // A digest travels as the state that it is cut from. The words that it doesn't reach are dead code.
  std::vector<Expr> pack(Bytes bytes) {
    bytes.resize(carried_size_);
    return carried_.pack(builder_, bytes);
  }

  Bytes unpack(const std::vector<Expr>& values, size_t size) {
    Bytes bytes = carried_.unpack(values);
    bytes.resize(size);
    return bytes;
  }

  Carried carry(std::vector<Expr> values) {
    for (Expr& value : values) value = builder_.carry(value);
    return values;
  }

  // Closes the loop, and gives the values that it ends with.
  std::vector<Expr> close(Carried carried, const std::vector<Expr>& next) {
    for (size_t i = 0; i < carried.size(); ++i) {
      builder_.set_next(carried[i], next[i]);
      carried[i] = builder_.make(Op::last, carried[i].type(), {carried[i]});
    }
    return carried;
  }

  void blocks() {
    const size_t size = spec_.state_size();
    const Carried state = carry(pack(memory_bytes(Field::state, 0, size)));
    const Bytes next =
        compressor_.compress(unpack(state, size), memory_bytes(Field::input, 0, spec_.block_size()));
    write(builder_, unpack(close(state, pack(next)), size));
  }

  // A lane that has ended runs on beside the others, so the states that its digest is cut from are kept
  // apart: the last one, and one more for each squeeze.
  void messages() {
    const size_t size = spec_.state_size(), digest_size = builder_.program().regions.output.size;
    const size_t squeezes = spec_.mode().squeezes(digest_size);
    const LastBlock last(builder_, spec_);
    const Carried state = carry(pack(memory_bytes(Field::state, 0, size)));
    std::vector<Expr> newer =
        pack(compressor_.compress(last.closed(unpack(state, size)), last.padded_block()));
    close(state, newer);

    const Expr has_ended = builder_.carry(word(0));
    builder_.set_next(has_ended, last.is_over(squeezes));
    Bytes digest;
    for (size_t i = 0; i <= squeezes; ++i) {
      const Carried kept = carry(pack(Bytes(size, constant_byte(0))));
      for (size_t at = 0; at < kept.size(); ++at) newer[at] = choose(has_ended, kept[at], newer[at]);
      Bytes output = compressor_.finishing_step(unpack(close(kept, newer), size));
      output.resize(spec_.mode().output_size(size));
      digest.insert(digest.begin(), output.begin(), output.end());
      newer = kept;
    }
    digest.resize(digest_size);
    if (digest_size == spec_.digest_size()) digest.back().mask = spec_.last_digest_mask();
    write(builder_, digest);
  }

  void outputs() {
    Bytes state = memory_bytes(Field::state, 0, spec_.state_size());
    const std::span<Byte> number = std::span(state).subspan(spec::tree::value_size, sizeof(uint64_t));
    std::ranges::copy(counting_from(number, spec_.big_endian()), number.begin());
    write(builder_, compressor_.compress(state, memory_bytes(Field::input, 0, spec_.block_size())));
  }

  void chain() {
    const size_t size = spec_.digest_size();
    const Carried value = carry(pack(memory_bytes(Field::output, 0, size)));
    const std::vector<Expr> next = pack(hash_messages(unpack(value, size), running_counter()));
    Bytes output = unpack(close(value, next), size);
    if (shape_.kind == Shape::Kind::pbkdf2) {
      const Carried total = carry(pack(memory_bytes(Field::output, size, size)));
      std::vector<Expr> next_total;
      for (size_t i = 0; i < total.size(); ++i) next_total.push_back(total[i] ^ next[i]);
      append(output, unpack(close(total, next_total), size));
    }
    write(builder_, output);
  }

  // The words of the digest that aren't compared are dead code.
  void search() {
    const size_t size = shape_.compared_size, count = (size - 1) / spec_.word_size() + 1;
    const auto words_of = [&](Bytes bytes, size_t from) {
      bytes.resize(from + size);
      bytes.resize(from + count * spec_.word_size(), constant_byte(0));
      return Arrangement::in_order(spec_.big_endian(), count, 1)
          .pack(builder_, std::span(bytes).subspan(from));
    };
    Bytes counter = running_counter();
    if (shape_.has_decimal()) append(counter, running_digits());
    const std::vector<Expr> digest = words_of(hash_messages({}, counter), shape_.compared_from);
    const Bytes wanted = memory_bytes(Field::input, shape_.input_size(), 2 * size);
    const std::vector<Expr> mask = words_of(wanted, 0), target = words_of(wanted, size);
    Expr difference = word(0);
    for (size_t i = 0; i < count; ++i)
      difference = logic(input_x | input_y, difference,
                         logic((input_x ^ input_y) & input_z, digest[i], target[i], mask[i]));

    // A word or its negative has its top bit set unless it is 0. So that bit of `missing` falls at a hit.
    const Expr missing = builder_.carry(word(UINT64_MAX)), misses = builder_.carry(word(0));
    const Expr still_missing =
        logic(input_x & (input_y | input_z), missing, difference, word(0) - difference);
    builder_.set_next(missing, still_missing);
    write(builder_, bytes_of(close({misses}, {misses + (still_missing >> (spec_.word_bits - 1))})[0]));
  }

  // The last four digits count in one word. Each is raised until a 9 is 0xFF, so an addition carries from one
  // to the next. A byte that has carried is zero, and is then set to the raised 0.
  Bytes running_digits() {
    constexpr uint64_t ones = 0x01010101, raised_zeros = (0xFF - 9) * ones, raise = raised_zeros - '0' * ones;
    Bytes digits = memory_bytes(Field::counter, offsetof(Counter, digits), sizeof(Counter::digits));
    Bytes last(digits.rbegin(), digits.rbegin() + 4);
    last.resize(spec_.word_size(), constant_byte(0));
    const Expr raised = builder_.carry(gather(builder_, last) + raise), sum = raised + 1;
    const Expr carried = logic(~input_x & input_y, sum >> 7, word(ones));
    builder_.set_next(
        raised, logic(input_x | (input_y & input_z), sum, (carried << 8) - carried, word(raised_zeros)));
    std::copy_n(bytes_of(raised + -raise).begin(), 4, digits.rbegin());
    return digits;
  }

  Bytes running_counter() {
    return shape_.has_counter() ? counting_from(memory_bytes(Field::counter, 0, sizeof(uint64_t)), false)
                                : Bytes();
  }

  // The number has eight bytes, and its low word first.
  Bytes counting_from(std::span<const Byte> first, bool big_endian) {
    const Arrangement words = Arrangement::in_order(big_endian, sizeof(uint64_t) / spec_.word_size(), 1);
    const Carried counter = carry(words.pack(builder_, first));
    std::vector<Expr> next = {counter[0] + 1};
    // The low word wrapped if its top bit fell.
    if (counter.size() == 2)
      next.push_back(counter[1] + (logic(input_x & ~input_y, counter[0], next[0]) >> 31));
    close(counter, next);
    return words.unpack(counter);
  }

  Bytes hash_messages(Bytes digest, const Bytes& counter) {
    size_t inputs = 0;
    size_t midstates = 0;
    size_t secrets = shape_.midstates_size(spec_);
    for (const Message& message : shape_.messages) {
      Bytes bytes;
      for (const Part& part : message.parts) {
        switch (part.kind) {
          case Part::Kind::constant:
            std::ranges::transform(part.bytes, std::back_inserter(bytes), constant_byte);
            break;
          case Part::Kind::input:
            append(bytes, memory_bytes(Field::input, inputs, part.size));
            inputs += part.size;
            break;
          case Part::Kind::secret:
            append(bytes, memory_bytes(Field::state, secrets, part.size));
            secrets += part.size;
            break;
          case Part::Kind::counter:
            for (size_t i = 0; i < part.size; ++i) {
              bytes.push_back(counter[part.big_endian ? part.size - 1 - i : i]);
            }
            break;
          case Part::Kind::decimal:
            bytes.insert(bytes.end(), counter.end() - static_cast<ptrdiff_t>(part.size), counter.end());
            break;
          case Part::Kind::digest: append(bytes, digest); break;
        }
      }
      const size_t size = spec_.state_size();
      Bytes state = message.midstate ? memory_bytes(Field::state, size * midstates++, size) : initial_state();
      const bool feeds_message = shape_.kind != Shape::Kind::batch || &message != &shape_.messages.back();
      digest =
          output_of(absorb(std::move(state), std::move(bytes), message.midstate.value_or(0), feeds_message));
    }
    return digest;
  }

  // The state after a message's last bytes and its padding.
  Bytes absorb(Bytes state, Bytes bytes, uint64_t bytes_before, bool feeds_message) {
    const spec::Mode mode = spec_.mode();
    const uint64_t total = bytes_before + bytes.size();
    std::vector<uint8_t> padded(mode.padded_blocks(bytes.size()) * mode.block_size()),
        closing(mode.mode_bytes());
    mode.pad(padded.data(), bytes.size(), total);
    mode.close(closing.data(), total);
    std::ranges::transform(std::span(padded).subspan(bytes.size()), std::back_inserter(bytes), constant_byte);
    for (size_t at = 0; at < bytes.size(); at += mode.block_size()) {
      const bool is_last = at + mode.block_size() == bytes.size();
      if (is_last)
        std::ranges::transform(closing, std::span(state).last(closing.size()).begin(), constant_byte);
      state = compressor_.compress(state, std::span(bytes).subspan(at, mode.block_size()),
                                   is_last && feeds_message);
    }
    return compressor_.finishing_step(std::move(state));
  }

  Bytes output_of(Bytes state) {
    Bytes digest = state;
    for (size_t squeezed = 1; squeezed <= spec_.mode().squeezes(spec_.digest_size()); ++squeezed) {
      state = compressor_.compress(state, Bytes(spec_.block_size(), constant_byte(0)));
      digest.resize(squeezed * spec_.block_size());
      append(digest, state);
    }
    digest.resize(spec_.digest_size());
    digest.back().mask = spec_.last_digest_mask();
    return digest;
  }

  Bytes initial_state() {
    std::vector<Expr> words;
    for (const uint64_t value : spec_.iv) words.push_back(word(value));
    return Arrangement::in_order(spec_.big_endian(), words.size(), 1).unpack(words);
  }

  const spec::Spec& spec_;
  const Shape& shape_;
  Builder builder_;
  Compressor compressor_;
  Arrangement carried_;
  size_t carried_size_;
};

}  // namespace

Program lower(const spec::Spec& spec, const Shape& shape, const Plan& plan, const Target& target,
              Sharing sharing) {
  return ShapeBuilder(spec, shape, plan, target, sharing).build();
}

}  // namespace hashjit::codegen
