// The OpenCL kernel of a search. Each work item makes its own counter, so a launch moves no data.
#include <cstddef>

#include "codegen/outputs/common.hpp"

namespace hashjit::codegen {
namespace {

// Compilers keep such an array in registers once its loops are unrolled.
void write_private_array(Text& text, std::string_view name, size_t size) {
  text.line("  uchar {}[{}];", name, size);
}

void write_unrolled_loop(Text& text, size_t from, size_t end, std::string_view statement) {
  text.line("  #pragma unroll\n  for (int i = {}; i < {}; ++i) {}", from, end, statement);
}

}  // namespace

void write_opencl_search(Text& text, const Regions& regions, std::string_view call) {
  text.line(R"(  // Runs start at multiples of their length, but for the first. None goes beyond a known hit.
  const ulong first = *(__global const ulong *)counters, run = counts[0], skipped = first % run;
  volatile __global uint *const lowest = (volatile __global uint *)outputs;
  const ulong start = max(job * run, skipped) - skipped, end = min((job + 1) * run - skipped, (ulong)*lowest);
  if (job >= jobs || start >= end) return;
  const uint count = (uint)(end - start);
)");
  if (regions.state.size != 0) {
    write_private_array(text, "state", regions.state.size);
    write_unrolled_loop(text, 0, regions.state.size, "state[i] = states[i];");
  }
  write_private_array(text, "input", regions.input.size);
  write_unrolled_loop(text, 0, regions.input.size, "input[i] = inputs[i];");
  if (regions.counter.size != 0) {
    write_private_array(text, "counter", regions.counter.size);
    text.line("  ulong value = first + start;");
    write_unrolled_loop(text, 0, sizeof(Counter::value), "counter[i] = (uchar)(value >> 8 * i);");
  }
  if (regions.counter.size == sizeof(Counter)) {
    write_unrolled_loop(
        text, 0, sizeof(Counter::digits),
        fmt::format("{{\n    counter[{} - i] = (uchar)('0' + value % 10);\n    value /= 10;\n  }}",
                    sizeof(Counter) - 1));
  }
  write_private_array(text, "output", regions.output.size);
  text.line(R"(
  {};
  const uint misses = as_uint(vload4(0, output));
  if (misses < count) atomic_min(lowest, (uint)start + misses);)",
            call);
}

}  // namespace hashjit::codegen
