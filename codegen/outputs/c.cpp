// C and OpenCL C. One printer gives both their functions; they differ in type names and in what calls them.
#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "codegen/compiled.hpp"
#include "codegen/outputs/common.hpp"
#include "codegen/outputs/gpu_forms.hpp"
#include "codegen/outputs/listing.hpp"
#include "codegen/outputs/outputs.hpp"

namespace hashjit::codegen {
namespace {

struct Dialect {
  std::string_view byte, word32, word64;
  std::string_view suffix64;  // of a 64-bit literal
  std::string_view space;     // that pointers point into
  std::string_view count;

  // A device's buffers are aligned and little-endian, so their helpers need not go by bytes.
  [[nodiscard]] bool by_words() const { return !space.empty(); }
};
constexpr Dialect c11 = {"uint8_t", "uint32_t", "uint64_t", "ull", "", "uint64_t"};
constexpr Dialect opencl = {"uchar", "uint", "ulong", "ul", "__global ", "uint"};
// A search's function works on the work item's own copies.
constexpr Dialect opencl_private = {"uchar", "uint", "ulong", "ul", "", "uint"};

// The helpers that a file's functions call, and the names and types that they all use.
struct CFile {
  CFile(Text& into, const Dialect& language, const spec::Spec& spec)
      : text(into),
        dialect(language),
        prefix(identifier(spec)),
        bits(spec.word_bits),
        word(bits == 32 ? language.word32 : language.word64) {}

  // The helper that loads or stores a word. No suffix may complete a standard name, as `_load` would with the
  // name `atomic`.
  [[nodiscard]] std::string accessor(Op op, bool big_endian) const {
    return fmt::format("{}_{}_{}", prefix, op == Op::load ? "get" : "put", big_endian ? "be" : "le");
  }

  // Only the helpers in use are printed, since compilers warn of the others. Going by bytes suits any
  // alignment and byte order.
  void helpers(std::span<const Program> programs) const {
    const auto uses = [&](Op op, bool big_endian = false) {
      return std::ranges::any_of(programs, [&](const Program& program) {
        return std::ranges::any_of(program.nodes, [&](const Node& node) {
          const bool is_access = op == Op::load || op == Op::store;
          return node.op == op && (!is_access || (node.size() != 1 && is_big_endian(node) == big_endian));
        });
      });
    };
    const auto for_bytes = [&](const auto& print) {
      for (unsigned i = 0; i < bits / 8; ++i)
        print(i, i == 0 ? "return" : "     |", 8 * i + 8 == bits ? ";\n}\n" : "");
    };
    if (dialect.by_words()) write_word_accessors(text, prefix, programs.front());
    for (const bool big_endian : {false, true}) {
      const auto shift = [&](unsigned byte) { return big_endian ? bits - 8 - 8 * byte : 8 * byte; };
      if (!dialect.by_words() && uses(Op::load, big_endian)) {
        text.line("static inline {} {}({}const {} *p) {{", word, accessor(Op::load, big_endian),
                  dialect.space, dialect.byte);
        for_bytes([&](unsigned i, const char* start, const char* end) {
          text.line("  {} ({})p[{}] << {}{}", start, word, i, shift(i), end);
        });
      }
      if (!dialect.by_words() && uses(Op::store, big_endian)) {
        text.line("static inline void {}({}{} *p, {} x) {{", accessor(Op::store, big_endian), dialect.space,
                  dialect.byte, word);
        for (unsigned i = 0; i < bits / 8; ++i)
          text.line("  p[{}] = ({})(x >> {});", i, dialect.byte, shift(i));
        text.line("}}\n");
      }
    }
    const bool is_opencl = dialect.word64 == opencl.word64;
    const bool swaps =
        uses(Op::bswap) || (dialect.by_words() && (uses(Op::load, true) || uses(Op::store, true)));
    if (swaps && is_opencl) {
      write_permuting_swap(text, prefix, bits);
    } else if (swaps) {
      text.line("static inline {0} {1}_swap({0} x) {{", word, prefix);
      for_bytes([&](unsigned i, const char* start, const char* end) {
        text.line("  {} (x >> {} & 255) << {}{}", start, 8 * i, bits - 8 - 8 * i, end);
      });
    }
    if (uses(Op::rotr) && bits == 64 && is_opencl) {
      write_wide_rotation(text, prefix);
    } else if (uses(Op::rotr)) {
      text.line("static inline {0} {1}_rotr({0} x, int n) {{ return x >> n | x << ({2} - n); }}\n", word,
                prefix, bits);
    }
  }

  // A function takes the fields that the shape has.
  [[nodiscard]] std::string signature(const Program& program, std::string_view name) const {
    std::string parameters;
    for (const Field field : all_fields) {
      if (program.region(field).size == 0) continue;
      parameters += fmt::format("{}{}{} *{}, ", dialect.space, field == Field::output ? "" : "const ",
                                dialect.byte, to_string(field));
    }
    return fmt::format("void {}({}{} count{})", name, parameters, dialect.count,
                       multiplier ? ", uint one" : "");
  }

  Text& text;
  const Dialect& dialect;
  std::string prefix;
  unsigned bits;
  std::string_view word;
  bool multiplier = false;  // Functions take `one`, and add by multiplying with it.
};

class CFunction {
 public:
  CFunction(const CFile& file, const spec::Spec& spec, const Shape& shape, const Program& program)
      : file_(file),
        text_(file.text),
        program_(program),
        listing_(spec, shape, program),
        multiplied_(file.multiplier ? additions_for_multiplier(program)
                                    : std::vector<bool>(program.nodes.size())) {}

  void print(std::string_view head) {
    text_.line("{} {{", head);
    for (const Field field : all_fields) {
      if (program_.region(field).size != 0 && !touches(program_, field))
        text_.line("  (void){};", to_string(field));
    }
    statements(Phase::prologue);
    for (const Carry& carry : program_.carries) {
      const Value first = program_.nodes[carry.value].args[0];
      text_.statement(
          2, fmt::format("{} {} = {};", file_.word, listing_.name(carry.value), operand(first).text));
    }

    text_.line("\n  for (; count != 0; --count) {{");
    statements(Phase::body);
    text_.line("\n    // Hand on to the next iteration");
    advance_carries();
    for (const Field field : all_fields) {
      const size_t stride = program_.region(field).stride(1);
      if (stride != 0 && touches(program_, field)) text_.line("    {} += {};", to_string(field), stride);
    }
    text_.line("  }}");
    statements(Phase::epilogue);
    text_.line("}}\n");
  }

 private:
  void statements(Phase phase) {
    const size_t indent = phase == Phase::body ? 4 : 2;
    std::string heading;
    for (const Value value : in_time_order(program_, phase)) {
      const Node& node = program_.nodes[value];
      if (node.op == Op::carried || node.op == Op::last) continue;
      if (node.op != Op::store && listing_.name(value).empty()) continue;
      const std::string next = phase == Phase::epilogue ? "The result" : listing_.heading(value);
      if (next != heading) {
        if (!heading.empty() || phase == Phase::epilogue) text_.line("");
        heading = next;
        text_.statement(indent,
                        "// " + heading + (phase == Phase::prologue ? ": what the loop doesn't change" : ""));
      }
      text_.statement(indent,
                      node.op == Op::store ? store(node) : definition(listing_.name(value), formula(value)));
    }
  }

  // The variables are assigned in turn. A value that needs an earlier one's old word is set aside first.
  void advance_carries() {
    std::vector<Value> assigned;
    std::vector<std::string> assignments;
    for (const Carry& carry : program_.carries) {
      if (carry.next == carry.value) continue;
      const std::string& name = listing_.name(carry.value);
      Phrase next = operand(carry.next);
      if (reads_any(carry.next, assigned)) {
        text_.statement(4, definition(name + "_next", next));
        next = {name + "_next"};
      }
      assignments.push_back(fmt::format("{} = {};", name, next.text));
      assigned.push_back(carry.value);
    }
    for (const std::string& assignment : assignments) text_.statement(4, assignment);
  }

  [[nodiscard]] bool reads_any(Value value, const std::vector<Value>& variables) const {
    if (!listing_.name(value).empty()) return std::ranges::count(variables, value) != 0;
    return std::ranges::any_of(program_.nodes[value].operands(),
                               [&](Value arg) { return reads_any(arg, variables); });
  }

  [[nodiscard]] std::string definition(const std::string& name, const Phrase& value) const {
    return fmt::format("const {} {} = {};", file_.word, name, value.text);
  }

  [[nodiscard]] std::string store(const Node& node) const {
    const Phrase x = operand(node.args[0]);
    if (node.size() == 1)
      return fmt::format("output[{}] = ({})({});", node.offset(), file_.dialect.byte,
                         infix(x, "&", {"255"}).text);
    return fmt::format("{}(output + {}, {});", accessor(node), node.offset(), in_byte_order(node, x).text);
  }

  [[nodiscard]] std::string accessor(const Node& access) const {
    return file_.dialect.by_words() ? word_accessor(file_.prefix, program_, access)
                                    : file_.accessor(access.op, is_big_endian(access));
  }

  [[nodiscard]] Phrase swapped(const Phrase& x) const {
    return {fmt::format("{}_swap({})", file_.prefix, x.text)};
  }

  // An accessor that goes by bytes has put them in order already.
  [[nodiscard]] Phrase in_byte_order(const Node& access, const Phrase& x) const {
    return file_.dialect.by_words() && is_big_endian(access) ? swapped(x) : x;
  }

  [[nodiscard]] Phrase operand(Value value) const {
    if (value == no_value) return {};
    return listing_.name(value).empty() ? formula(value) : Phrase{listing_.name(value)};
  }

  [[nodiscard]] Phrase formula(Value value) const {
    const Node& node = program_.nodes[value];
    const Phrase x = operand(node.args[0]), y = operand(node.args[1]);
    constexpr std::array gates = {"&", "|", "^"};
    switch (node.op) {
      case Op::constant:
        return {fmt::format("0x{:0{}x}{}", node.imm[0], file_.bits / 4,
                            file_.bits == 32 ? "u" : file_.dialect.suffix64)};
      case Op::load:
        if (node.size() == 1) return {fmt::format("{}[{}]", to_string(node.field()), node.offset())};
        return in_byte_order(
            node, {fmt::format("{}({} + {})", accessor(node), to_string(node.field()), node.offset())});
      case Op::add: return infix(multiplied_[value] ? infix(x, "*", {"one"}) : x, "+", y);
      case Op::sub: return infix(x, "-", y);
      case Op::shl: return infix(x, "<<", {std::to_string(node.imm[0])});
      case Op::shr: return infix(x, ">>", {std::to_string(node.imm[0])});
      case Op::rotr: return {fmt::format("{}_rotr({}, {})", file_.prefix, x.text, node.imm[0])};
      case Op::bswap: return swapped(x);
      case Op::logic:
        if (gate_of(node) == Gate::invert) return complement(x);
        return infix(x, gates[static_cast<size_t>(gate_of(node))], y);
      default: throw std::logic_error("C has no " + std::string(to_string(node.op)));
    }
  }

  const CFile& file_;
  Text& text_;
  const Program& program_;
  Listing listing_;
  std::vector<bool> multiplied_;
};

constexpr std::string_view c_legend =
    R"(// Words of the state are h0, h1 and so on. Those of the input are m, and those of a chain's digest d. A name
// such as r7_t0 is a temporary of round 7, counting from 0. One such as r7_a or r7_w is a variable or a
// message word of that round, as `hashjit compress --trace` shows them.
)";

std::string_view purpose(const Shape& shape) {
  switch (shape.kind) {
    case Shape::Kind::blocks:
      return "Compresses `count` blocks from `state`, with no padding. `output` may be `state`.";
    case Shape::Kind::batch:
      return "Hashes `count` messages, whose inputs, counters and outputs lie back to back.";
    case Shape::Kind::chain: return "Replaces the digest at `output` `count` times.";
    case Shape::Kind::search: return "Tries `count` counters, and writes how many miss before the first hit.";
    default:
      return "Chains `count` HMACs from the inner and outer states. `output` is U, then the xor of every U.";
  }
}

// What a work item gives the shape's function, in OpenCL C.
std::string job_arguments(const Shape& shape, const Program& program) {
  const bool shares_state = shape.kind == Shape::Kind::batch || shape.kind == Shape::Kind::chain;
  std::string arguments;
  for (const Field field : all_fields) {
    const size_t size = program.region(field).size;
    if (size == 0) continue;
    arguments += to_string(field);
    if (shape.kind != Shape::Kind::search) {
      const std::string stride = field == Field::input ? "input_stride" : std::to_string(size);
      arguments += field == Field::state && shares_state ? "s" : "s + job * " + stride;
    }
    arguments += ", ";
  }
  if (shape.kind == Shape::Kind::search) return arguments + "count";
  return arguments + (shape.kind == Shape::Kind::batch ? "1" : "counts[job]");
}

void require_no_argument(const spec::Spec& spec) {
  if (!spec.needs_argument()) return;
  throw Unsupported(fmt::format("this hash needs the argument '{}', and no argument reaches code",
                                spec.program->needed_argument));
}

}  // namespace

std::string emit_c(const spec::Spec& spec, const Shape& shape) {
  require_no_argument(spec);
  std::vector<Shape> shapes = {Shape::blocks()};
  if (shape != shapes[0]) shapes.push_back(shape);
  Text text;
  const CFile file(text, c11, spec);
  text.heading(spec, "A hash function in C11");
  text.line("#include <stddef.h>\n#include <stdint.h>\n");
  const std::string digest = fmt::format("void {}_digest(const void *data, size_t size, uint8_t out[{}])",
                                         identifier(spec), spec.digest_size());
  text.line("// Hashes a whole message.\n{};\n", digest);

  std::vector<Program> programs;
  std::vector<std::string> heads;
  for (const Shape& each : shapes) {
    programs.push_back(fold_swaps(plain_program(spec, each)));
    heads.push_back(file.signature(programs.back(), function_name(spec, each)));
    text.fact("shape", to_string(each));
    text.line("// {}\n{};\n", purpose(each), heads.back());
  }
  if (spec.finish) programs.push_back(fold_swaps(plain_program(*spec.finish, shapes[0])));
  file.helpers(programs);
  text.line("{}", c_legend);
  for (size_t i = 0; i < heads.size(); ++i) CFunction(file, spec, shapes[i], programs[i]).print(heads[i]);
  if (spec.finish) {
    CFunction(file, *spec.finish, shapes[0], programs.back())
        .print("static " + file.signature(programs.back(), identifier(spec) + "_finish"));
  }
  write_c_digest(text, spec, digest);
  return text.take();
}

std::string emit_opencl(const spec::Spec& spec, const Shape& shape, bool multiplier) {
  require_no_argument(spec);
  const Program program = fold_swaps(plain_program(spec, shape));
  const std::string job = identifier(spec) + "_job";
  Text text;
  const bool is_search = shape.kind == Shape::Kind::search;
  CFile file(text, is_search ? opencl_private : opencl, spec);
  file.multiplier = multiplier;
  text.heading(spec, "A kernel in OpenCL C 1.2");
  text.fact("shape", to_string(shape));
  if (multiplier) text.fact("plan", "multiplier=1, so the argument `one` must be 1");
  text.line("");
  file.helpers({&program, 1});
  text.line("{}\n// {}", c_legend, purpose(shape));
  CFunction(file, spec, shape, program).print("static " + file.signature(program, job));

  text.line(R"(// {}
__kernel void {}(
    __global const uchar *states, __global const uchar *inputs, __global const uchar *counters,
    __global uchar *outputs, __global const uint *counts, uint jobs, uint input_stride{}) {{
  const size_t job = get_global_id(0);)",
            is_search ? "One work item tries one run of counters. All work items share every buffer."
                      : "One work item does one job. A buffer that the last line doesn't name may be null.",
            function_name(spec, shape), multiplier ? ", uint one" : "");
  const std::string call =
      fmt::format("{}({}{})", job, job_arguments(shape, program), multiplier ? ", one" : "");
  if (is_search) {
    write_opencl_search(text, program.regions, call);
  } else {
    text.line("  if (job < jobs) {};", call);
  }
  text.line("}}");
  return text.take();
}

}  // namespace hashjit::codegen
