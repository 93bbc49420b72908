// Holds the AArch64 table against objdump: names, registers, addresses, sizes and targets.
#include "codegen/audit/a64_table.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <sstream>

#include "codegen/audit/instruction.hpp"
#include "tests/audit/binutils.hpp"

namespace {

using namespace hashjit;
using namespace hashjit::audit;
using Op = Step::Op;

constexpr Places general = 0xffffffff;

// `ldr x1, [x2, #8]!` is the name ldr, and the operands x1 [ x2 #8 ] !
struct Listing {
  int64_t offset = 0;
  std::string name;
  std::vector<std::string> operands;

  [[nodiscard]] size_t find(std::string_view word) const {
    return std::ranges::find(operands, word) - operands.begin();
  }
  [[nodiscard]] int64_t number_at(size_t i) const {
    return i < operands.size() && operands[i][0] == '#'
               ? static_cast<int64_t>(std::stoull(operands[i].substr(1), nullptr, 0))
               : 0;
  }
  [[nodiscard]] Places registers(size_t first, size_t end) const {
    Places places = 0;
    for (size_t i = first; i < std::min(end, operands.size()); ++i) {
      const std::string& word = operands[i];
      if (word == "sp" || word == "wsp") places |= only(31);
      if ((word[0] == 'x' || word[0] == 'w') && word[1] != 'z' && word[1] != 's')
        places |= only(std::stoi(word.substr(1)));
    }
    return places;
  }
};

Listing read_listing(const std::string& line) {
  std::string spaced;
  for (const char letter : line.substr(0, line.find("//"))) {
    spaced += std::strchr("[]{}", letter) != nullptr
                  ? std::string{' ', letter, ' '}
                  : std::string(1, letter == ',' || letter == ':' ? ' ' : letter);
  }
  Listing listing;
  std::istringstream words(spaced);
  std::string word;
  words >> std::hex >> listing.offset >> word >> listing.name;
  while (words >> word) listing.operands.push_back(word);
  return listing;
}

unsigned size_of(char letter) {
  return letter == 'x' ? 8 : letter == 'w' ? 4 : 1U << std::string_view("bhsdq").find(letter);
}

unsigned bytes_moved(const Listing& listing) {
  const std::string& first = listing.operands[0];
  if (first != "{") {
    const char last = listing.name.back();
    return last == 'p' ? 2 * size_of(first[0]) : size_of(last == 'r' ? first[0] : last);
  }
  // { v0.4s v1.4s }, { v0.4s-v3.4s } or { v0.s }
  const std::string& item = listing.operands[1];
  const size_t dash = item.find('-'), dot = item.rfind('.');
  const unsigned registers = dash == std::string::npos
                                 ? listing.find("}") - 1
                                 : std::stoi(item.substr(dash + 2)) - std::stoi(item.substr(1)) + 1;
  const bool is_one_element = listing.name == "ld1r" || dot + 2 == item.size();
  return registers * size_of(item.back()) * (is_one_element ? 1 : std::stoi(item.substr(dot + 1)));
}

// The effects that the decoder claims.
struct Claim {
  Places read = 0, written = 0;
  unsigned loaded = 0, stored = 0;
  int64_t offsets = 0;  // of the first access, and of a base's update

  explicit Claim(const Instruction& in) : read(in.condition | only(in.destination)) {
    for (const Step& step : in.steps) {
      read |= step.from | only(step.sum.base) | only(step.sum.index);
      (step.op == Op::store ? read : written) |= only(step.place);
      written |= step.to;
      if (step.op != Op::mask && step.sum.base != scratch) offsets += step.sum.offset;
      (step.op == Op::load ? loaded : stored) += step.size;
    }
  }
};

void check_transfer(const Listing& listing, const Claim& claim) {
  const bool loads = listing.name.starts_with("ld");
  CHECK((loads ? claim.loaded : claim.stored) == bytes_moved(listing));
  CHECK((loads ? claim.stored : claim.loaded) == 0);
  const std::vector<std::string>& words = listing.operands;
  const size_t base = words.rend() - std::find(words.rbegin(), words.rend(), "[");
  const bool is_literal = base == 0, moves_base = !is_literal && words.back() != "]";
  const Places data = listing.registers(0, is_literal ? 1 : base);
  CHECK((claim.written & general) ==
        ((loads ? data : 0) | (moves_base ? listing.registers(base, base + 1) : 0)));
  if (is_literal) return;
  CHECK((claim.read & general) == ((loads ? 0 : data) | listing.registers(base, words.size())));
  CHECK(claim.offsets == listing.number_at(base + 1) * (moves_base ? 2 : 1) + listing.number_at(base + 2));
}

void check_arithmetic(const Listing& listing, const Instruction& in, const Claim& claim) {
  const std::string& name = listing.name;
  const bool merges = name == "movk" || name == "bfm";
  CHECK((claim.written & general) == listing.registers(0, 1));
  CHECK((claim.read & general) == listing.registers(merges ? 0 : 1, listing.operands.size()));
  CHECK((claim.written >> first_flag & 1) ==
        (name == "adds" || name == "subs" || name == "ands" || name == "bics"));
  CHECK((claim.read >> first_flag & 1) == (name.starts_with("cs") || name == "adc" || name == "sbc"));
  const auto names_vector = [](const std::string& word) {
    return std::strchr("vsd", word[0]) && std::isdigit(word[1]);
  };
  CHECK((claim.read >> vectors & 1) == std::ranges::any_of(listing.operands, names_vector));

  const Step& last = in.steps.back();
  if (last.op == Op::mask) CHECK(last.sum.offset == listing.number_at(2));
  if (last.op == Op::set && (name.starts_with("add") || name.starts_with("sub"))) {
    const int64_t sign = name[0] == 's' ? -1 : 1, shift = listing.number_at(4);
    CHECK(last.sum.offset == sign * (listing.number_at(2) << shift));
    if (last.sum.index != zero) CHECK(last.sum.scale == sign << shift);
  }
}

void check_word(const Listing& listing, std::span<const uint8_t> code, std::string_view name) {
  const Instruction in = a64_decoder.decode(code);
  if (!in.refusal.empty()) return;
  CHECK(listing.name == name);
  if (listing.name != name) return;
  const Claim claim(in);
  if (name == "prfm") {
    CHECK((claim.read & general) == listing.registers(1, listing.operands.size()));
    CHECK(claim.stored + (claim.written & general) == 0);
    return;
  }
  if (name.starts_with("ld") || name.starts_with("st")) return check_transfer(listing, claim);
  if (in.flow == Instruction::Flow::next) return check_arithmetic(listing, in, claim);
  CHECK((claim.read & general) == (listing.operands.empty() ? only(30) : listing.registers(0, 1)));
  CHECK((claim.read >> first_flag & 1) == name.starts_with("b."));
  if (name != "ret")
    CHECK(listing.offset + in.target ==
          static_cast<int64_t>(std::stoull(listing.operands.back(), nullptr, 16)));
}

// Words of each row, some with one bit wrong. Runs of equal bits reach register 31 and the reserved values.
std::vector<uint32_t> sample_words() {
  test::Random random(6);
  std::vector<uint32_t> words;
  for (const a64::Row& row : a64::rows()) {
    for (unsigned i = 0; i < 500; ++i) {
      uint64_t word = random.next();
      if (i % 4 == 1) word |= random.next() | random.next();
      if (i % 4 == 2) word &= random.next() & random.next();
      for (size_t bit = 0; bit < 32; ++bit) {
        if (row.pattern[31 - bit] == '0') word &= ~(uint64_t{1} << bit);
        if (row.pattern[31 - bit] == '1') word |= uint64_t{1} << bit;
      }
      words.push_back(word ^ (i % 4 == 3 ? 1U << random.between(0, 31) : 0));
    }
  }
  return words;
}

}  // namespace

TEST_CASE("objdump agrees with every word that the AArch64 table accepts") {
  const test::Binutils binutils(Arch::aarch64);
  if (!binutils.present_or_skip("the AArch64 table against objdump")) return;
  const std::vector<uint32_t> words = sample_words();
  test::Bytes bytes(4 * words.size());
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = words[i / 4] >> 8 * (i % 4);

  std::map<const a64::Row*, unsigned> hits;
  std::istringstream lines(binutils.disassemble_a64(bytes));
  for (std::string line; std::getline(lines, line);) {
    if (line.find(":\t") == std::string::npos) continue;
    const Listing listing = read_listing(line);
    const auto match = a64::find_row(words.at(listing.offset / 4));
    if (!match) continue;
    INFO(line);
    ++hits[match->row];
    check_word(listing, std::span(bytes).subspan(listing.offset), match->name);
  }
  for (const a64::Row& row : a64::rows()) CHECK_MESSAGE(hits[&row] >= 50, row.pattern);
}
