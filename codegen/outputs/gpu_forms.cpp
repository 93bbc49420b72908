// A GPU faults on a word that isn't aligned, has registers of 32 bits, and leaves its multiplier idle in a
// hash.
#include "codegen/outputs/gpu_forms.hpp"

#include <set>

namespace hashjit::codegen {
namespace {

// Every buffer is aligned, and holds its regions back to back. Only the stride of inputs is the host's
// choice.
std::string_view accessor_suffix(const Program& program, const Node& access) {
  const size_t word = program.word_size();
  const bool is_aligned = access.offset() % word == 0 && program.region(access.field()).size % word == 0;
  if (access.op == Op::store) return is_aligned ? "put" : "put_unaligned";
  if (!is_aligned) return "get_unaligned";
  return access.field() == Field::input ? "get_input" : "get";
}

}  // namespace

std::string word_accessor(std::string_view prefix, const Program& program, const Node& access) {
  return fmt::format("{}_{}", prefix, accessor_suffix(program, access));
}

void write_word_accessors(Text& text, std::string_view prefix, const Program& program) {
  std::set<std::string_view> used;
  for (const Node& node : program.nodes) {
    if ((node.op == Op::load || node.op == Op::store) && node.size() != 1)
      used.insert(accessor_suffix(program, node));
  }
  const size_t size = program.word_size();
  const std::string_view word = size == 4 ? "uint" : "ulong";
  const std::string whole = fmt::format("*(__global const {} *)p", word);
  const std::string by_bytes = fmt::format("as_{}(vload{}(0, p))", word, size);
  const auto getter = [&](std::string_view suffix, const std::string& value) {
    if (!used.contains(suffix)) return;
    text.line("static inline {} {}_{}(__global const uchar *p) {{\n  return {};\n}}\n", word, prefix, suffix,
              value);
  };
  const auto putter = [&](std::string_view suffix, const std::string& statement) {
    if (!used.contains(suffix)) return;
    text.line("static inline void {}_{}(__global uchar *p, {} x) {{\n  {};\n}}\n", prefix, suffix, word,
              statement);
  };
  getter("get", whole);
  getter("get_unaligned", by_bytes);
  // Without `volatile`, LLVM merges the two ways into one unaligned load, which a GPU does by bytes.
  if (used.contains("get_input")) {
    text.line(R"(static inline {0} {1}_get_input(__global const uchar *p) {{
  if ((size_t)p % {2} == 0) return {3};
  {0} x = 0;
  for (int i = 0; i < {2}; ++i) x |= ({0})((volatile __global const uchar *)p)[i] << 8 * i;
  return x;
}}
)",
              word, prefix, size, whole);
  }
  putter("put", fmt::format("*(__global {} *)p = x", word));
  putter("put_unaligned", fmt::format("vstore{0}(as_uchar{0}(x), 0, p)", size));
}

// NVIDIA's compiler finds no permute in shifts or in a shuffle of bytes, and takes seven instructions. Only
// its driver has the extension that the text asks for.
void write_permuting_swap(Text& text, std::string_view prefix, unsigned word_bits) {
  text.line(R"(static inline uint {}_swap{}(uint x) {{
#ifdef cl_nv_pragma_unroll
  uint result;
  asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(result) : "r"(x));
  return result;
#else
  return as_uint(as_uchar4(x).s3210);
#endif
}}
)",
            prefix, word_bits == 32 ? "" : "_half");
  if (word_bits == 32) return;
  text.line(R"(static inline ulong {0}_swap(ulong x) {{
  return upsample({0}_swap_half((uint)x), {0}_swap_half((uint)(x >> 32)));
}}
)",
            prefix);
}

// NVIDIA's compiler makes two funnel shifts of the plain form, and does worse with halves.
void write_wide_rotation(Text& text, std::string_view prefix) {
  text.line(R"(#ifdef cl_amd_media_ops
#pragma OPENCL EXTENSION cl_amd_media_ops : enable
static inline ulong {0}_rotr(ulong x, uint n) {{
  const uint low = (uint)(x >> (n & 32)), high = (uint)(x >> (~n & 32));
  return upsample(amd_bitalign(low, high, n % 32), amd_bitalign(high, low, n % 32));
}}
#else
static inline ulong {0}_rotr(ulong x, int n) {{ return x >> n | x << (64 - n); }}
#endif
)",
            prefix);
}

// The multiplier and the ALU are equally fast, and a GPU can issue enough for both. So an addition goes to
// the multiplier unless that has had more work so far. The printer multiplies the left term, since a compiler
// would take `one` out of two products in one sum.
std::vector<bool> additions_for_multiplier(const Program& program) {
  constexpr double gate = 0.5;  // One instruction has the logic of three inputs.
  // A sum of 64 bits takes four or five turns, where the ALU takes two.
  const double product = program.word_bits == 32 ? 1 : 2.25;
  std::vector<bool> chosen(program.nodes.size());
  double alu = 0;
  double multiplier = 0;
  for (const Value value : in_time_order(program, Phase::body)) {
    const Op op = program.nodes[value].op;
    if (op == Op::add && multiplier <= alu) {
      chosen[value] = true;
      multiplier += product;
    } else if (op != Op::carried && op != Op::load && op != Op::store) {
      alu += op == Op::logic ? gate : 1;
    }
  }
  return chosen;
}

}  // namespace hashjit::codegen
