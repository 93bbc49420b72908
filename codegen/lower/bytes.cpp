// Turns a list of bytes into the code that brings them together in one register.
//
// `gather` works in four steps. Bytes in memory become bytes of a few whole loads, none of which passes the
// end of its field. Sources of the wrong type are packed or extracted. Each source's bytes are then moved
// into place, by shifts and swaps for a word and by shuffles for a packed value. Last, masks and constant
// bytes are applied. The builder folds away each step that turns out to do nothing.
#include "codegen/lower/bytes.hpp"

#include <algorithm>

#include "codegen/ir/eval.hpp"

namespace hashjit::codegen {
namespace {

using Kind = Byte::Kind;

bool same_source(const Byte& a, const Byte& b) { return a.kind == b.kind && a.source == b.source; }
Expr source_of(Builder& builder, const Byte& byte) { return {&builder, byte.source}; }
Expr merge(Expr sum, Expr term) { return sum ? sum ^ term : term; }

// Makes `byte` a byte of `value`, which holds its source from `start` on.
void rebase(Byte& byte, Expr value, size_t start) {
  byte = {Kind::value, value.value, static_cast<uint32_t>(byte.index - start), byte.mask};
}

// Turns memory bytes into bytes of loads that stay inside their field.
void load_bytes(Builder& builder, Bytes& bytes) {
  const Bytes wanted = bytes;
  for (Byte& byte : bytes) {
    if (byte.kind != Kind::memory) continue;
    size_t low = byte.index;
    size_t high = byte.index;
    for (const Byte& other : wanted) {
      if (!same_source(byte, other)) continue;
      low = std::min<size_t>(low, other.index);
      high = std::max<size_t>(high, other.index);
    }
    const auto field = static_cast<Field>(byte.source);
    const size_t field_size = builder.program().region(field).size;
    size_t size = bytes.size();
    if (high - low < builder.word_size() || field_size < size) size = builder.word_size();
    if (field_size < size) size = 1;
    const size_t start = std::min(high - low < size ? low : byte.index / size * size, field_size - size);
    rebase(byte, builder.load(field, start, size), start);
  }
}

// Gives every byte a source of the type that is being gathered.
void convert_sources(Builder& builder, Bytes& bytes, Type type) {
  for (Byte& byte : bytes) {
    if (byte.kind != Kind::value || source_of(builder, byte).type() == type) continue;
    const Expr source = source_of(builder, byte);
    const size_t word = byte.index / builder.word_size();
    rebase(byte, type == Type::word ? extract(source, word) : builder.make(Op::pack, type, {source}),
           word * builder.word_size());
  }
}

// One term for each run of bytes that a swap and a shift put in place. Other bytes are zero.
Expr move_word_bytes(Builder& builder, const Bytes& bytes) {
  const int size = static_cast<int>(bytes.size());
  Expr sum;
  for (int first = 0, end = 1; first < size; first = end++) {
    if (bytes[first].kind != Kind::value) continue;
    const int index = static_cast<int>(bytes[first].index);
    const auto continues = [&](int at, int step) {
      return at < size && same_source(bytes[first], bytes[at]) &&
             static_cast<int>(bytes[at].index) == index + step * (at - first);
    };
    const int step = continues(end, -1) ? -1 : 1;
    while (continues(end, step)) ++end;

    Expr term = source_of(builder, bytes[first]);
    if (step < 0) term = builder.make(Op::bswap, Type::word, {term});
    const int up = first - (step < 0 ? size - 1 - index : index);
    term = up > 0 ? term << 8 * static_cast<size_t>(up) : term >> 8 * static_cast<size_t>(-up);
    if (first > std::max(up, 0) || end < std::min(size + up, size)) {
      term = term & builder.splat(Type::word, ~uint64_t{0} >> (64 - 8 * (end - first)) << 8 * first);
    }
    sum = merge(sum, term);
  }
  return sum;
}

// One shuffle for each two sources. Other bytes are zero, but for those that may be anything.
Expr move_packed_bytes(Builder& builder, const Bytes& bytes) {
  std::vector<Value> sources;
  for (const Byte& byte : bytes) {
    if (byte.kind == Kind::value && std::ranges::count(sources, byte.source) == 0)
      sources.push_back(byte.source);
  }
  Expr sum;
  for (size_t first = 0; first < sources.size(); first += 2) {
    const Value second = sources[std::min(first + 1, sources.size() - 1)];
    ByteChoices choices;
    for (size_t i = 0; i < packed_size; ++i) {
      choices[i] = bytes[i].kind == Kind::any ? i : zero_byte;
      if (bytes[i].kind != Kind::value) continue;
      if (bytes[i].source == second) choices[i] = packed_size + bytes[i].index;
      if (bytes[i].source == sources[first]) choices[i] = bytes[i].index;
    }
    sum = merge(sum, shuffle_bytes({&builder, sources[first]}, {&builder, second}, choices));
  }
  return sum;
}

}  // namespace

Bytes memory_bytes(Field field, size_t offset, size_t size) {
  Bytes bytes;
  for (size_t i = 0; i < size; ++i) {
    bytes.push_back({Kind::memory, static_cast<uint32_t>(field), static_cast<uint32_t>(offset + i)});
  }
  return bytes;
}

Bytes bytes_of(Expr value) {
  const size_t word_size = value.builder->word_size();
  Bytes bytes;
  for (uint32_t i = 0; i < (value.type() == Type::word ? word_size : packed_size); ++i) {
    bytes.push_back(value.is_constant() ? constant_byte(byte_of(value.node().imm, i, word_size))
                                        : Byte{Kind::value, value.value, i});
  }
  return bytes;
}

Expr gather(Builder& builder, std::span<const Byte> wanted) {
  const Type type = wanted.size() == packed_size ? Type::packed : Type::word;
  Bytes bytes(wanted.begin(), wanted.end());
  load_bytes(builder, bytes);
  convert_sources(builder, bytes, type);
  const Expr moved = type == Type::word ? move_word_bytes(builder, bytes) : move_packed_bytes(builder, bytes);

  Words constants = {};
  Words masks = {};
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool is_constant = bytes[i].kind == Kind::constant;
    add_byte(constants, i, builder.word_size(), is_constant ? bytes[i].index & bytes[i].mask : 0);
    add_byte(masks, i, builder.word_size(), bytes[i].mask);
  }
  const Expr constant = builder.constant(type, constants);
  return moved ? (moved & builder.constant(type, masks)) ^ constant : constant;
}

void write(Builder& builder, std::span<const Byte> bytes) {
  const auto is_packed = [&](const Byte& byte) {
    return byte.kind == Kind::value && source_of(builder, byte).type() == Type::packed;
  };
  const bool packed = std::ranges::any_of(bytes, is_packed);
  for (size_t done = 0; done < bytes.size();) {
    size_t size = bytes.size() < builder.word_size() ? 1 : builder.word_size();
    if (packed && bytes.size() - done >= packed_size) size = packed_size;
    // A last, partial word overlaps the one before.
    const size_t start = std::min(done, bytes.size() - size);
    Bytes piece(bytes.begin() + static_cast<ptrdiff_t>(start),
                bytes.begin() + static_cast<ptrdiff_t>(start + size));
    piece.resize(packed ? packed_size : builder.word_size());
    const Expr value = gather(builder, piece);
    builder.store(packed && size < packed_size ? extract(value, 0) : value, start, size);
    done = start + size;
  }
}

Arrangement Arrangement::in_order(bool big_endian, size_t words, size_t per_register) {
  Arrangement arrangement{big_endian, {}};
  for (size_t word = 0; word < words; ++word) {
    if (word % per_register == 0) arrangement.registers.emplace_back();
    arrangement.registers.back().push_back(static_cast<int>(word));
  }
  if (words != 0) arrangement.registers.back().resize(per_register, unused_word);
  return arrangement;
}

std::vector<Expr> Arrangement::pack(Builder& builder, std::span<const Byte> bytes) const {
  const size_t size = builder.word_size();
  std::vector<Expr> values;
  for (const std::vector<int>& words : registers) {
    Bytes held;
    for (const int word : words) {
      for (size_t i = 0; i < size; ++i) {
        held.push_back(word == unused_word ? Byte{} : bytes[word * size + (big_endian ? size - 1 - i : i)]);
      }
    }
    values.push_back(gather(builder, held));
  }
  return values;
}

Bytes Arrangement::unpack(std::span<const Expr> values) const {
  const size_t size = values[0].builder->word_size();
  Bytes bytes;
  for (size_t r = 0; r < registers.size(); ++r) {
    const Bytes held = bytes_of(values[r]);
    for (size_t i = 0; i < held.size(); ++i) {
      const int word = registers[r][i / size];
      if (word == unused_word) continue;
      bytes.resize(std::max(bytes.size(), (word + 1) * size));
      bytes[word * size + (big_endian ? size - 1 - i % size : i % size)] = held[i];
    }
  }
  return bytes;
}

}  // namespace hashjit::codegen
