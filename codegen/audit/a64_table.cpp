// The table, and the search in it. Tests hold each row against a disassembler.
#include "codegen/audit/a64_table.hpp"

#include <algorithm>
#include <array>

namespace hashjit::audit::a64 {
namespace {

using enum Form;

constexpr std::string_view general_transfers =
    "strb ldrb ldrsb ldrsb strh ldrh ldrsh ldrsh str ldr ldrsw - str ldr - -";
constexpr std::string_view vector_transfers = "str ldr str ldr str ldr - - str ldr - - str ldr - -";
constexpr std::string_view structure_transfers =
    "st4 - st1 - st3 - st1 st1 st2 - st1 - - - - - ld4 - ld1 - ld3 - ld1 ld1 ld2 - ld1 - - - - -";
constexpr std::string_view element_transfers = "st1 st1 st1 - ld1 ld1 ld1 ld1r";

// The first row that names a word has it.
constexpr auto table = std::to_array<Row>({
    {"o..10000...................wwwww", "adr adrp", pc_relative},
    {".o0100010.............RRRRRWWWWW", "add sub", add_immediate},
    {".o1100010.............RRRRRwwwww", "adds subs", add_immediate, true},
    {".o001011..0rrrrr......rrrrrwwwww", "add sub", add_shifted},
    {".o101011..0rrrrr......rrrrrwwwww", "adds subs", add_shifted, true},
    {".o001011001rrrrr......RRRRRWWWWW", "add sub", add_extended},
    {".o101011001rrrrr......RRRRRwwwww", "adds subs", add_extended, true},
    {".oo100100.............rrrrrWWWWW", "and orr eor -", logic_immediate},
    {".11100100.............rrrrrwwwww", "ands", logic_immediate, true},
    {".oo01010..orrrrr......rrrrrwwwww", "and bic orr orn eor eon - -", logic_shifted},
    {".1101010..orrrrr......rrrrrwwwww", "ands bics", mix, true},
    {".o0100101..................wwwww", "movn movz", move_wide},
    {".11100101..................bbbbb", "movk", move_wide},
    {"0o010011000.....0.....rrrrrwwwww", "sbfm ubfm"},
    {"1o01001101............rrrrrwwwww", "sbfm ubfm"},
    {"00110011000.....0.....rrrrrbbbbb", "bfm"},
    {"1011001101............rrrrrbbbbb", "bfm"},
    {"00010011100rrrrr0.....rrrrrwwwww", "extr"},
    {"10010011110rrrrr......rrrrrwwwww", "extr"},
    {"o1011010110000000000oorrrrrwwwww", "rbit rev16 rev - rbit rev16 rev32 rev"},
    {".0011010110rrrrr0010oorrrrrwwwww", "lslv lsrv asrv rorv"},
    {".0011011000rrrrrorrrrrrrrrrwwwww", "madd msub"},
    {".o011010000rrrrr000000rrrrrwwwww", "adc sbc", with_flags},
    {".o011010100rrrrr....0orrrrrwwwww", "csel csinc csinv csneg", with_flags},
    {".0011010110rrrrr00001orrrrrwwwww", "udiv sdiv", refused},

    {"11010101000000110010000000011111", "hint"},  // nop
    {"110101010000001100100100..011111", "hint"},  // bti
    {"000101..........................", "b", jump},
    {"01010100...................0oooo",
     "b.eq b.ne b.cs b.cc b.mi b.pl b.vs b.vc b.hi b.ls b.ge b.lt b.gt b.le - -", branch_on_flags},
    {".011010o...................rrrrr", "cbz cbnz", branch_on_zero},
    {".011011o...................rrrrr", "tbz tbnz", branch_on_bit},
    {"1101011001011111000000rrrrr00000", "ret", leave},
    {"1101011000o11111000000rrrrr00000", "br blr", refused},
    {"100101..........................", "bl", refused},

    {"1111100110............RRRRR00000", "prfm", prefetch},
    {"oo111001oo............RRRRRbbbbb", general_transfers, scaled},
    {"oo111101oo............RRRRRvvvvv", vector_transfers, scaled},
    {"oo111000oo0..........1RRRRRbbbbb", general_transfers, unscaled},
    {"oo111100oo0..........1RRRRRvvvvv", vector_transfers, unscaled},
    {"oo111000oo0.........00RRRRRbbbbb",
     "sturb ldurb ldursb ldursb sturh ldurh ldursh ldursh stur ldur ldursw - stur ldur - -", unscaled},
    {"oo111100oo0.........00RRRRRvvvvv", "stur ldur stur ldur stur ldur - - stur ldur - - stur ldur - -",
     unscaled},
    {"oo111000oo1rrrrr.1..10RRRRRbbbbb", general_transfers, indexed},
    {"oo111100oo1rrrrr.1..10RRRRRvvvvv", vector_transfers, indexed},
    {"0.011000...................wwwww", "ldr", literal},
    {"oo011100...................vvvvv", "ldr ldr ldr -", literal},
    {".010100ooo.......bbbbbRRRRRbbbbb", "- - stp ldp stp ldp stp ldp", pair},
    {"..10110ooo.......vvvvvRRRRRvvvvv", "- - stp ldp stp ldp stp ldp", pair},
    {"0.0011000o000000oooo..RRRRRvvvvv", structure_transfers, structures},
    {"0.0011001o0rrrrroooo..RRRRRvvvvv", structure_transfers, structures},
    {"0.0011010o000000oo0...RRRRRvvvvv", element_transfers, element},
    {"0.0011011o0rrrrroo0...RRRRRvvvvv", element_transfers, element},

    {"0.o01110..1vvvvv100001vvvvvvvvvv", "add sub"},
    {"0.o01110oo1vvvvv000111vvvvvvvvvv", "and bic orr orn eor bsl bit bif"},
    {"0.o01110..1vvvvv010001vvvvvvvvvv", "sshl ushl"},
    {"0.o01110..1vvvvv100011vvvvvvvvvv", "cmtst cmeq"},
    {"0.o01110..1vvvvv001101vvvvvvvvvv", "cmgt cmhi"},
    {"0.00111100000...oooo01.....vvvvv",
     "movi orr movi orr movi orr movi orr movi orr movi orr movi movi movi -"},
    {"0.10111100000...oooo01.....vvvvv",
     "mvni bic mvni bic mvni bic mvni bic mvni bic mvni bic mvni mvni movi -"},
    {"0.o011110.......0o0o01vvvvvvvvvv", "sshr ssra - shl ushr usra sri sli"},
    {"0oo0111100......10o001vvvvvvvvvv", "shrn sshll - ushll shrn2 sshll2 - ushll2"},
    {"0.o01110oo100000000o10vvvvvvvvvv", "rev64 rev16 rev64 - rev64 - - - rev32 - rev32 - - - - -"},
    {"0.10111000100000010110vvvvvvvvvv", "not"},
    {"0.101110..100000101110vvvvvvvvvv", "neg"},
    {"0o1011101o100000111110vvvvvvvvvv", "fneg - fneg fneg"},  // flips one bit
    {"0o001110oo100001001010vvvvvvvvvv", "xtn xtn xtn - xtn2 xtn2 xtn2 -"},
    {"0o101110oo100001001110vvvvvvvvvv", "shll shll shll - shll2 shll2 shll2 -"},
    {"0.001110..0vvvvv0ooo10vvvvvvvvvv", "- uzp1 trn1 zip1 - uzp2 trn2 zip2"},
    {"0o101110000vvvvv0o...0vvvvvvvvvv", "ext - ext ext"},
    {"0.001110000vvvvv0..o00vvvvvvvvvv", "tbl tbx"},
    {"0.001110000.....000001vvvvvvvvvv", "dup"},
    {"01011110000.....000001vvvvvvvvvv", "dup"},
    {"0.001110000.....000011rrrrrvvvvv", "dup"},
    {"01001110000.....000111rrrrrvvvvv", "ins"},
    {"01101110000.....0....1vvvvvvvvvv", "ins"},
    {"00001110000.....001111vvvvvwwwww", "umov"},
    {"01001110000.1000001111vvvvvwwwww", "umov"},
    {"o00111100o100110000000vvvvvwwwww", "fmov - - fmov"},
    {"o00111100o100111000000rrrrrvvvvv", "fmov - - fmov"},
    {"000111100.100000010000vvvvvvvvvv", "fmov"},

    {"01011110000vvvvv0ooo00vvvvvvvvvv", "sha1c sha1p sha1m sha1su0 sha256h sha256h2 sha256su1 -"},
    {"010111100010100000oo10vvvvvvvvvv", "sha1h sha1su1 sha256su0 -"},
    {"11001110011vvvvv1000oovvvvvvvvvv", "sha512h sha512h2 sha512su1 rax1"},
    {"1100111011000000100000vvvvvvvvvv", "sha512su0"},
    {"1100111000ovvvvv0vvvvvvvvvvvvvvv", "eor3 bcax"},
    {"11001110100vvvvv......vvvvvvvvvv", "xar"},
});

// Encodings within those rows that the architecture leaves undefined.
constexpr auto reserved = std::to_array<std::string_view>({
    "0..01010........1...............",  // a 32-bit shift by 32 or more
    "0..01011..0.....1...............", "0..1001011......................",
    "...01011110.....................",  // an addition with a rotation
    "...01011001........1.1..........",  // an extension shifted by more than 4
    "...01011001........11...........",
    "1110110.........................",  // a pair of 32-byte registers
    "00001100..0.......0.11..........",  // vectors of one 64-bit element
    "00.01110111.....100001..........", "00.01110111.....010001..........",
    "00.01110111.....100011..........", "00.01110111.....001101..........",
    "0010111011100000101110..........", "00001110110.....0...10..........",
    "00.0111101...........1..........", "00001110000.10000....1..........",
    "0...1110000.00000....1..........",  // an element of no size
    "0.001101........01...1..........",  // an element that its index doesn't fit
    "0.001101........10..1...........", "0.001101........10.1.1..........",
    "0.001101........11.1............",
});

struct Bits {
  uint32_t mask = 0, value = 0;

  [[nodiscard]] constexpr bool match(uint32_t word) const { return (word & mask) == value; }
};

constexpr Bits fixed_bits(std::string_view pattern) {
  Bits bits;
  for (const char letter : pattern) {
    bits.mask = bits.mask << 1 | (letter == '0' || letter == '1' ? 1 : 0);
    bits.value = bits.value << 1 | (letter == '1' ? 1 : 0);
  }
  return bits;
}

template <class Item, size_t count, class PatternOf>
constexpr std::array<Bits, count> fixed_bits(const std::array<Item, count>& items, PatternOf pattern_of) {
  std::array<Bits, count> bits;
  std::ranges::transform(
      items, bits.begin(), [](std::string_view text) { return fixed_bits(text); }, pattern_of);
  return bits;
}

static_assert(std::ranges::all_of(table, [](const Row& row) { return row.pattern.size() == 32; }));
static_assert(std::ranges::all_of(reserved, [](std::string_view pattern) { return pattern.size() == 32; }));
constexpr auto table_bits = fixed_bits(table, &Row::pattern);
constexpr auto reserved_bits = fixed_bits(reserved, std::identity());

std::string_view name_in(const Row& row, uint32_t word) {
  unsigned choice = 0;
  for (size_t i = 0; i < 32; ++i) {
    if (row.pattern[i] == 'o') choice = choice << 1 | (word >> (31 - i) & 1);
  }
  std::string_view names = row.names;
  for (; choice != 0; --choice) names.remove_prefix(names.find(' ') + 1);
  return names.substr(0, names.find(' '));
}

}  // namespace

std::span<const Row> rows() { return table; }

std::optional<Match> find_row(uint32_t word) {
  if (std::ranges::any_of(reserved_bits, [&](Bits bits) { return bits.match(word); })) return std::nullopt;
  for (size_t i = 0; i < table.size(); ++i) {
    if (!table_bits[i].match(word)) continue;
    if (const std::string_view name = name_in(table[i], word); name != "-") return Match{&table[i], name};
  }
  return std::nullopt;
}

}  // namespace hashjit::audit::a64
