// The usual shapes, and the text form of all shapes.
#include "codegen/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "codegen/compiled.hpp"
#include "spec/source.hpp"
#include "spec/text.hpp"
#include "spec/tree.hpp"

namespace hashjit::codegen {
namespace {

using Item = Part::Kind;

// Keeps a message's length in bits below 2^64.
constexpr uint64_t max_midstate = uint64_t{1} << 60;

Part part_of(Item kind, size_t size = 0) { return {kind, size, true, {}}; }

[[noreturn]] void refuse(std::string_view item, const std::string& cause) {
  throw std::invalid_argument(spec::quote(item) + ": " + cause);
}

uint64_t parse_size(std::string_view item, std::string_view digits, uint64_t least, uint64_t most) {
  const auto value = spec::from_decimal(digits);
  if (!value || *value < least || *value > most) {
    refuse(item, "expected a number of bytes from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return *value;
}

Part parse_constant(std::string_view item, std::string_view hex) {
  Part constant = part_of(Item::constant);
  try {
    constant.bytes = spec::from_hex(hex);
  } catch (const std::invalid_argument& error) {
    refuse(item, error.what());
  }
  if (constant.bytes.empty()) refuse(item, "expected at least one byte in hex");
  return constant;
}

Part parse_part(std::string_view item, std::string_view key, std::string_view value) {
  if (item == "digest") return part_of(Item::digest);
  if (key == "const") return parse_constant(item, value);
  if (key == "input") return part_of(Item::input, parse_size(item, value, 1, max_shape_bytes));
  if (key == "secret") return part_of(Item::secret, parse_size(item, value, 1, max_shared_bytes));
  if (key == "counter" && value == "dec") return {Item::decimal, Counter::max_digits, true, {}, true};
  if (key == "counter" && value.ends_with("dec"))
    return part_of(Item::decimal,
                   parse_size(item, value.substr(0, value.size() - 3), 1, Counter::max_digits));
  if (key == "counter") {
    const bool little = value.ends_with("le");
    if (little || value.ends_with("be")) value.remove_suffix(2);
    return {Item::counter, static_cast<size_t>(parse_size(item, value, 1, 8)), !little, {}};
  }
  if (item.empty()) throw std::invalid_argument("the layout has an empty item");
  if (key == "midstate") refuse(item, "a midstate comes first in its message");
  refuse(
      item,
      "expected midstate=BYTES, const=HEX, input=BYTES, secret=BYTES, counter=BYTES, counter=dec or digest");
}

Message parse_message(const spec::Spec& spec, std::string_view text) {
  Message message;
  for (const std::string_view item : spec::split(text, ',')) {
    const auto [key, value] =
        item.find('=') == std::string_view::npos ? spec::Setting{} : spec::read_setting(item);
    if (message != Message{} || key != "midstate") {
      message.parts.push_back(parse_part(item, key, value));
      continue;
    }
    message.midstate = parse_size(item, value, 0, max_midstate);
    if (*message.midstate % spec.block_size() != 0) {
      refuse(item, "a midstate follows whole blocks of " + std::to_string(spec.block_size()) + " bytes");
    }
  }
  return message;
}

bool has(const Message& message, Item kind) {
  return std::ranges::any_of(message.parts, [&](const Part& part) { return part.kind == kind; });
}

size_t size_of(const spec::Spec& spec, const Message& message) {
  size_t size = 0;
  for (const Part& part : message.parts) {
    if (part.kind == Item::digest) {
      size += spec.digest_size();
    } else {
      size += part.kind == Item::constant ? part.bytes.size() : part.size;
    }
  }
  return size;
}

size_t size_of_all(const Shape& shape, Item kind) {
  size_t size = 0;
  for (const Message& message : shape.messages) {
    for (const Part& part : message.parts) size += part.kind == kind ? part.size : 0;
  }
  return size;
}

// The compiler hashes these itself, and makes no code for them.
size_t leading_constant_blocks(const spec::Spec& spec, const Message& message) {
  if (message.midstate) return 0;
  size_t size = 0;
  for (const Part& part : message.parts) {
    if (part.kind != Item::constant) break;
    size += part.bytes.size();
  }
  return size / spec.block_size();
}

void check_midstate(const spec::Spec& spec, const Message& message, std::string_view text) {
  if (message.midstate.value_or(0) == 0) return;
  const size_t size = size_of(spec, message);
  if (size == 0 && spec.mode().closes())
    refuse(text, "this hash marks its last block, so some bytes must follow a midstate");
  if (spec::tree::is_needed(spec.mode(), message.midstate.value_or(0) + size, 0))
    refuse(text,
           "a midstate holds no more of a tree than its first chunk, so the whole message has at most 1,024 "
           "bytes");
}

// `text` is FROM+BYTES:TEXT.
Shape parse_search(const spec::Spec& spec, std::string_view text) {
  const std::string_view range = text.substr(0, text.find(':'));
  const size_t plus = range.find('+');
  if (plus == std::string_view::npos || range == text) refuse(text, "expected FROM+BYTES:TEXT");
  Shape shape = parse_layout(spec, text.substr(range.size() + 1));
  if (shape.kind != Shape::Kind::batch) refuse(text, "a chain can't be searched");
  shape.kind = Shape::Kind::search;
  shape.compared_from = parse_size(range, range.substr(0, plus), 0, spec.digest_size() - 1);
  shape.compared_size =
      parse_size(range, range.substr(plus + 1), 1, spec.digest_size() - shape.compared_from);
  return shape;
}

std::string to_string(const Part& part) {
  if (part.kind == Item::digest) return "digest";
  if (part.kind == Item::input) return "input=" + std::to_string(part.size);
  if (part.kind == Item::secret) return "secret=" + std::to_string(part.size);
  if (part.kind == Item::decimal)
    return "counter=" + (part.is_trimmed ? "" : std::to_string(part.size)) + "dec";
  if (part.kind == Item::counter)
    return "counter=" + std::to_string(part.size) + (part.big_endian ? "" : "le");
  return "const=" + spec::to_hex(part.bytes);
}

}  // namespace

Counter Counter::spelt(uint64_t value) {
  const fmt::format_int text(value);
  Counter counter = {value, {}};
  counter.digits.fill('0');
  std::copy_n(text.data(), text.size(), counter.digits.end() - text.size());
  return counter;
}

size_t Counter::digits_in(uint64_t value) { return fmt::format_int(value).size(); }

uint64_t Counter::highest_with(size_t digits) {
  return digits == 0 ? 0 : digits == max_digits ? UINT64_MAX : 10 * highest_with(digits - 1) + 9;
}

Shape Shape::blocks() { return {}; }

Shape Shape::whole_messages() { return {Kind::messages}; }

Shape Shape::fixed(size_t bytes) { return {Kind::batch, {{std::nullopt, {part_of(Item::input, bytes)}}}}; }

Shape Shape::chain() { return {Kind::chain, {{std::nullopt, {part_of(Item::digest)}}}}; }

Shape Shape::pbkdf2(const spec::Spec& spec) {
  const Message keyed{spec.block_size(), {part_of(Item::digest)}};
  return {Kind::pbkdf2, {keyed, keyed}};
}

size_t Shape::input_size() const { return size_of_all(*this, Item::input); }

size_t Shape::secret_size() const { return size_of_all(*this, Item::secret); }

size_t Shape::midstates() const {
  return std::ranges::count_if(messages, [](const Message& message) { return message.midstate.has_value(); });
}

bool Shape::has_counter() const { return size_of_all(*this, Item::counter) != 0 || has_decimal(); }

bool Shape::has_decimal() const { return size_of_all(*this, Item::decimal) != 0; }

uint64_t Shape::counter_period() const {
  size_t twos = 0, fives = 0;
  for (const Message& message : messages) {
    for (const Part& part : message.parts) {
      if (part.kind == Item::counter) twos = std::max(twos, 8 * part.size);
      if (part.kind == Item::decimal) fives = std::max(fives, part.size);
    }
  }
  const double period = std::pow(2, std::max(twos, fives)) * std::pow(5, fives);
  return period < 0x1p64 ? static_cast<uint64_t>(period) : UINT64_MAX;
}

Shape Shape::with_digits(size_t digits) const {
  Shape shape = *this;
  for (Message& message : shape.messages)
    std::ranges::replace_if(message.parts, &Part::is_trimmed, part_of(Item::decimal, digits));
  return shape;
}

bool Shape::is_hit(const uint8_t* digest, const uint8_t* mask_and_target) const {
  unsigned difference = 0;
  for (size_t i = 0; i < compared_size; ++i)
    difference |= (digest[compared_from + i] ^ mask_and_target[compared_size + i]) & mask_and_target[i];
  return difference == 0;
}

Regions regions_of(const spec::Spec& spec, const Shape& shape) {
  using Step = Region::Step;
  if (shape.kind == Shape::Kind::blocks)
    return {
        .state = {spec.state_size()}, .input = {spec.block_size(), Step::own}, .output = {spec.state_size()}};
  if (shape.kind == Shape::Kind::messages) {
    const spec::Mode mode = spec.mode();
    return {.state = {spec.state_size()},
            .input = {spec.block_size(), Step::own},
            .output = {mode.kind() == spec::Mode::Kind::blake3_tree ? spec::tree::value_size
                                                                    : spec.digest_size()},
            .end_marker = mode.closes() ? 0 : mode.first_pad()};
  }
  if (shape.kind == Shape::Kind::outputs)
    return {
        .state = {spec.state_size()}, .input = {spec.block_size()}, .output = {spec.state_size(), Step::own}};
  const Step step = shape.kind == Shape::Kind::batch ? Step::shared : Step::none;
  const size_t outputs = shape.kind == Shape::Kind::pbkdf2 ? 2 : 1;
  return {
      .state = {shape.midstates_size(spec) + shape.secret_size()},
      .input = {shape.input_size() + 2 * shape.compared_size, step},
      .counter = {shape.has_decimal()   ? sizeof(Counter)
                  : shape.has_counter() ? sizeof(uint64_t)
                                        : 0,
                  step},
      .output = {shape.kind == Shape::Kind::search ? spec.word_size() : outputs * spec.digest_size(), step}};
}

size_t block_count(const spec::Spec& spec, const Shape& shape) {
  if (shape.messages.empty()) return 1;
  size_t blocks = 0;
  for (const Message& message : shape.messages)
    blocks += spec.mode().padded_blocks(size_of(spec, message)) + spec.mode().squeezes(spec.digest_size());
  return blocks;
}

bool needs_tree(const spec::Spec& spec, const Shape& shape) {
  return std::ranges::any_of(shape.messages, [&](const Message& message) {
    return spec::tree::is_needed(spec.mode(), size_of(spec, message), spec.digest_size());
  });
}

bool is_long(const spec::Spec& spec, const Shape& shape) {
  // A search's own kernel also saves spelling each counter, and reading each digest.
  const size_t most_short_blocks = shape.kind == Shape::Kind::search ? 8 : 3;
  const size_t blocks = block_count(spec, shape);
  size_t folded = 0;
  for (const Message& message : shape.messages) folded += leading_constant_blocks(spec, message);
  return needs_tree(spec, shape) || blocks > max_shape_blocks || blocks - folded > most_short_blocks;
}

void require_unrollable(const spec::Spec& spec, const Shape& shape, std::string_view user) {
  if (needs_tree(spec, shape)) {
    throw Unsupported(std::string(user) +
                      " unrolls one chunk of a tree: at most 1,024 bytes, and a digest of 256 bits");
  }
  if (const size_t blocks = block_count(spec, shape); blocks > max_shape_blocks) {
    throw Unsupported(std::string(user) + " unrolls every block: the layout has " + std::to_string(blocks) +
                      " blocks with its padding, and " + std::to_string(max_shape_blocks) + " is the most");
  }
}

Shape parse_layout(const spec::Spec& spec, std::string_view text) {
  if (text.size() > spec::max_text_size) throw std::invalid_argument("a layout's text is at most 64 KiB");
  Shape shape;
  for (const std::string_view part : spec::split(text, '/')) {
    shape.messages.push_back(parse_message(spec, part));
    check_midstate(spec, shape.messages.back(), part);
    if (shape.messages.size() > 1 && !has(shape.messages.back(), Item::digest)) {
      refuse(part, "a later message needs `digest`, or the one before it is hashed for nothing");
    }
  }
  size_t size = 0;
  for (const Message& message : shape.messages) size += size_of(spec, message);
  if (size > max_shape_bytes)
    throw std::invalid_argument("the layout's messages have " + std::to_string(size) +
                                " bytes, and 64 KiB is the most");
  if (const size_t shared = shape.midstates_size(spec) + shape.secret_size();
      shape.secret_size() != 0 && shared > max_shared_bytes) {
    throw std::invalid_argument("the layout's secrets and midstates have " + std::to_string(shared) +
                                " bytes, and 1,024 is the most");
  }
  shape.kind = has(shape.messages.front(), Item::digest) ? Shape::Kind::chain : Shape::Kind::batch;
  if (shape.kind == Shape::Kind::chain && shape.has_decimal())
    refuse(text, "a chain takes no decimal counter");
  return shape;
}

Shape parse_shape(const spec::Spec& spec, std::string_view text) {
  if (text == "blocks") return Shape::blocks();
  if (text == "messages") return Shape::whole_messages();
  if (text == "chain") return Shape::chain();
  if (text == "pbkdf2") return Shape::pbkdf2(spec);
  const std::string_view rest = text.substr(text.find(':') + 1);
  if (text.starts_with("fixed:")) return Shape::fixed(parse_size(text, rest, 0, max_shape_bytes));
  if (!text.starts_with("layout:") && !text.starts_with("search:"))
    refuse(text,
           "expected the shape blocks, messages, fixed:BYTES, chain, pbkdf2, layout:TEXT or "
           "search:FROM+BYTES:TEXT");
  Shape shape = text.starts_with("layout:") ? parse_layout(spec, rest) : parse_search(spec, rest);
  if (shape != shape.with_digits(1))
    refuse("counter=dec", "each count of digits has its own kernels, so name one, as in counter=8dec");
  return shape;
}

std::string to_string(const Shape& shape) {
  if (shape.kind == Shape::Kind::blocks) return "blocks";
  if (shape.kind == Shape::Kind::messages) return "messages";
  if (shape.kind == Shape::Kind::outputs) return "outputs";
  if (shape.kind == Shape::Kind::pbkdf2) return "pbkdf2";
  if (shape == Shape::chain()) return "chain";
  if (shape == Shape::fixed(shape.input_size())) return "fixed:" + std::to_string(shape.input_size());
  std::string text = "layout";
  if (shape.kind == Shape::Kind::search)
    text = fmt::format("search:{}+{}", shape.compared_from, shape.compared_size);
  char separator = ':';
  for (const Message& message : shape.messages) {
    if (message.midstate)
      text += std::exchange(separator, ',') + ("midstate=" + std::to_string(*message.midstate));
    for (const Part& part : message.parts) text += std::exchange(separator, ',') + to_string(part);
    separator = '/';
  }
  return text;
}

}  // namespace hashjit::codegen
