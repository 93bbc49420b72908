// The planner's estimates beside the time of the kernels that it plans, with no driver around them.
#include <iostream>

#include "bench/jobs.hpp"
#include "codegen/compile.hpp"
#include "engine/kernels/lane_buffers.hpp"
#include "engine/kernels/providers/native.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "engine/kernels/settings.hpp"

namespace hashjit::bench {
namespace {

// Enough to hide the start and the end of a call, and few enough that the input stays in the cache.
uint64_t iterations_for(const engine::Choice& choice) {
  constexpr double wanted_cycles = 200'000;
  constexpr uint64_t fewest = 16, most_in_all_lanes = 2048;
  return std::clamp(static_cast<uint64_t>(wanted_cycles / choice.cost), fewest,
                    most_in_all_lanes / choice.plan.lanes());
}

Row estimate_row(std::string name, const spec::Spec& spec, const codegen::Shape& shape,
                 const engine::Choice& choice) {
  const size_t lane_count = choice.plan.lanes();
  const uint64_t count = iterations_for(choice);
  const auto buffers = std::make_shared<engine::LaneBuffers>(spec, shape, lane_count, count, true);
  const size_t output_size = codegen::regions_of(spec, shape).output.size;
  const bool reads_output = shape.kind != codegen::Shape::Kind::batch;
  const auto job = [&](const std::function<void(const codegen::Lane*)>& kernel) -> Job {
    return [=, lanes = buffers->lanes()](uint8_t* out) mutable {
      if (reads_output) std::ranges::copy(buffers->outputs(), out);
      for (size_t i = 0; i < lane_count; ++i) lanes[i].output = out + i * output_size;
      kernel(lanes.data());
    };
  };
  const auto generated = [count, code = engine::generate_native(spec, shape, choice, {})](const auto* lanes) {
    engine::call_generated(code.function, lanes, count);
  };
  return {.group = "estimate",
          .name = std::move(name),
          .unit = "lane",
          .units = static_cast<double>(lane_count * count),
          .plan = codegen::to_string(choice.plan),
          .estimate = choice.cost / static_cast<double>(lane_count),
          .output_size = buffers->outputs().size(),
          .expected =
              job([=](const auto* lanes) { engine::run_portably(spec, shape, lanes, lane_count, count); }),
          .entries = {{"hashjit", Role::subject, job(generated)}}};
}

}  // namespace

void add_estimate_rows(Rows& rows, const std::string& text) {
  if (backend_without_sha() == "portable") return;
  const spec::Spec spec = spec::parse(text);
  const codegen::Target machine = engine::target_of(engine::visible_cpu());
  for (const char* shape_text : {"blocks", "chain", "fixed:64", "pbkdf2"}) {
    const codegen::Shape shape = codegen::parse_shape(spec, shape_text);
    const std::string name = text + ", " + shape_text;
    try {
      const std::vector<engine::Choice> rungs = ladder(spec, shape, machine, engine::Backend::automatic, 0);
      rows.push_back(estimate_row(name + ", one lane", spec, shape, rungs.back()));
      rows.push_back(estimate_row(name + ", widest", spec, shape, rungs.front()));
    } catch (const codegen::Unsupported& refusal) {
      std::cerr << "SKIPPED: estimate/" << name << ": " << refusal.what() << '\n';
    }
  }
}

}  // namespace hashjit::bench
