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
  getter("get_input", fmt::format("(size_t)p % {} == 0 ? {} : {}", size, whole, by_bytes));
  putter("put", fmt::format("*(__global {} *)p = x", word));
  putter("put_unaligned", fmt::format("vstore{0}(as_uchar{0}(x), 0, p)", size));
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
// the multiplier unless that has had more work so far.
std::vector<bool> additions_for_multiplier(const Program& program) {
  constexpr double gate = 0.5;                               // One instruction has the logic of three inputs.
  const double product = program.word_bits == 32 ? 1 : 1.5;  // Three turns stand for the ALU's two.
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
