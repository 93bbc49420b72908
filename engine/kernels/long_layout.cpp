// All lanes take each step together. Which bytes are copied where depends only on the layout, never on the
// data. A lane's output holds the digest of its last message meanwhile, which the next message reads from
// there.
#include "engine/kernels/long_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <span>

#include "engine/kernels/lane_copies.hpp"
#include "engine/kernels/lane_outputs.hpp"
#include "engine/kernels/lane_room.hpp"
#include "engine/kernels/layout_steps.hpp"
#include "engine/kernels/providers/portable.hpp"
#include "runtime/traces.hpp"

namespace hashjit::engine {
namespace {

// The scratch memory of all lanes together, which lies on the stack.
constexpr size_t layout_scratch_size =
    max_lanes * LayoutSteps::least_room(usual_state_size, usual_block_size);
static_assert(layout_scratch_size >= lane_states_size / spec::max_state_size *
                                         LayoutSteps::least_room(spec::max_state_size, spec::max_block_size));

struct LongLayout {
  const spec::Spec& spec;
  const Kernel& blocks;
  LayoutSteps steps;
  codegen::Regions regions;
  bool is_chain, xors_digests;
};

class LongLayoutCall {
 public:
  LongLayoutCall(const LongLayout& layout, const codegen::Lane* lanes)
      : layout_(layout), steps_(layout.steps), lanes_(layout.blocks.lanes()), pitch_(steps_.scratch_size) {
    std::copy_n(lanes, lanes_, jobs_.data());
  }

  void run_heads() {
    for (const MessageSteps& message : steps_.messages) {
      if (message.head.empty()) continue;
      copy_ahead(message.head);
      start(message);
      for (const LayoutStep& step : message.head)
        run(step, [&](size_t i) { return scratch(i) + message.head_state; });
    }
  }

  void run_iteration() {
    const spec::Spec& spec = layout_.spec;
    const bool digest_is_state = is_digest_the_state(spec);
    for (const MessageSteps& message : steps_.messages) copy_ahead(message.steps);
    for (const MessageSteps& message : steps_.messages) {
      if (message.head.empty()) {
        start(message);
      } else {
        for (size_t i = 0; i < lanes_; ++i) table_[i].state = scratch(i) + message.head_state;
      }
      for (const LayoutStep& step : message.steps) {
        const bool gives_digest = digest_is_state && &step == &message.steps.back();
        if (&step == &message.steps.back()) close(message.closing);
        run(step, [&](size_t i) { return gives_digest ? jobs_[i].output : scratch(i); });
      }
      if (!digest_is_state) write_digests();
    }
    for (size_t i = 0; layout_.xors_digests && i < lanes_; ++i) {
      const std::span<uint8_t> digest(jobs_[i].output, spec.digest_size());
      uint8_t* const total = digest.data() + digest.size();
      std::transform(digest.begin(), digest.end(), total, total, std::bit_xor());
    }
    ++iteration_;
  }

  void take_next_items() {
    const codegen::Regions& regions = layout_.regions;
    for (codegen::Lane& job : std::span(jobs_).first(lanes_)) {
      job.input += regions.input.stride(lanes_);
      job.counter += regions.counter.stride(lanes_) / sizeof *job.counter;
      job.output += regions.output.stride(lanes_);
    }
  }

 private:
  using Item = codegen::Part::Kind;

  uint8_t* scratch(size_t lane) { return &scratch_[lane * pitch_]; }

  void start(const MessageSteps& message) {
    for (size_t i = 0; i < lanes_; ++i)
      table_[i].state = message.midstate ? jobs_[i].state + *message.midstate : message.start.data();
  }

  void close(const std::vector<uint8_t>& mode_words) {
    const size_t own_size = layout_.spec.state_size() - mode_words.size();
    for (size_t i = 0; !mode_words.empty() && i < lanes_; ++i) {
      std::memmove(scratch(i), table_[i].state, own_size);
      std::ranges::copy(mode_words, scratch(i) + own_size);
      table_[i].state = scratch(i);
    }
  }

  void write_digests() {
    const spec::Spec& spec = layout_.spec;
    write_outputs(
        spec, digest_cut(spec), {table_.data(), lanes_}, [&](size_t i) { return jobs_[i].output; },
        [&] { layout_.blocks(table_.data(), 1); });
  }

  void run(const LayoutStep& step, const auto& output_of) {
    for (const LayoutPiece& piece : step.pieces) {
      if (steps_.steps_overlap || piece.kind == Item::digest) copy(piece);
    }
    for (size_t i = 0; i < lanes_; ++i) {
      const uint8_t* const place = step.place == LayoutStep::Place::scratch ? scratch(i)
                                   : step.place == LayoutStep::Place::input ? jobs_[i].input
                                                                            : steps_.constants.data();
      table_[i].input = place + step.offset;
      table_[i].output = output_of(i);
    }
    layout_.blocks(table_.data(), step.blocks);
    for (size_t i = 0; i < lanes_; ++i) table_[i].state = table_[i].output;
  }

  // A kernel stalls on bytes that have only just been stored. So where each step has a place of its own, all
  // but the digests are copied before the first step, unless the iteration before has left them there.
  void copy_ahead(const std::vector<LayoutStep>& steps) {
    if (steps_.steps_overlap) return;
    for (const LayoutStep& step : steps) {
      for (const LayoutPiece& piece : step.pieces) {
        const bool changes = piece.kind == Item::counter || piece.kind == Item::decimal ||
                             (piece.kind == Item::input && !layout_.is_chain);
        if (changes || (iteration_ == 0 && piece.kind != Item::digest)) copy(piece);
      }
    }
  }

  void copy(const LayoutPiece& piece) {
    const size_t from = piece.from;
    switch (piece.kind) {
      case Item::constant: return copy(piece, [bytes = &steps_.constants[from]](size_t) { return bytes; });
      case Item::input: return copy(piece, [&](size_t i) { return jobs_[i].input + from; });
      case Item::secret: return copy(piece, [&](size_t i) { return jobs_[i].state + from; });
      case Item::digest: return copy(piece, [&](size_t i) { return jobs_[i].output + from; });
      case Item::decimal:
        return copy(piece,
                    [&](size_t i) { return reinterpret_cast<const uint8_t*>(jobs_[i].counter) + from; });
      case Item::counter: break;
    }
    std::array<uint64_t, max_lanes> counters;
    for (size_t i = 0; i < lanes_; ++i) {
      const uint64_t counter = *jobs_[i].counter + (layout_.is_chain ? iteration_ : 0);
      counters[i] = piece.big_endian ? __builtin_bswap64(counter) : counter;
    }
    copy(piece, [&](size_t i) { return reinterpret_cast<const uint8_t*>(&counters[i]) + from; });
  }

  void copy(const LayoutPiece& piece, const auto& source_of) {
    copy_to_lanes(&scratch_[piece.to], pitch_, lanes_, piece.size, source_of);
  }

  const LongLayout& layout_;
  const LayoutSteps& steps_;
  size_t lanes_, pitch_;
  uint64_t iteration_ = 0;
  // The layout's lanes, and those of the `blocks` kernel. A union isn't cleared, which would take as long as
  // a hash.
  union {
    std::array<codegen::Lane, max_lanes> jobs_;
  };
  union {
    std::array<codegen::Lane, max_lanes> table_;
  };
  alignas(64) std::array<uint8_t, layout_scratch_size> scratch_;
};

// The frame is large, and must lie below that of the wipe's caller.
[[gnu::noinline]] void run_long_layout(const LongLayout& layout, const codegen::Lane* lanes, uint64_t count) {
  LongLayoutCall call(layout, lanes);
  call.run_heads();
  call.run_iteration();
  while (--count != 0) {
    if (!layout.is_chain) call.take_next_items();
    call.run_iteration();
  }
}

Kernel::Routine in_steps(const KernelKey& key, const Kernel& blocks) {
  using Kind = codegen::Shape::Kind;
  LongLayout layout = {key.spec,
                       blocks,
                       {key.spec, key.shape, layout_scratch_size / blocks.lanes()},
                       codegen::regions_of(key.spec, key.shape),
                       key.shape.kind != Kind::batch,
                       key.shape.kind == Kind::pbkdf2};
  return [layout = std::move(layout), wipe = key.wipe](const codegen::Lane* lanes, uint64_t count) {
    constexpr size_t other_frames = 4096;
    if (!wipe) return run_long_layout(layout, lanes, count);
    runtime::without_traces(sizeof(LongLayoutCall) + other_frames,
                            [&] { run_long_layout(layout, lanes, count); });
  };
}

// A tree's steps depend on more than a list of blocks can say, so its jobs go one by one and block by block.
Kernel::Routine block_by_block(const KernelKey& key, const Kernel& single) {
  const spec::BlockRunner runner = [&single](uint8_t* state, const uint8_t* block) {
    const codegen::Lane lane{state, block, nullptr, state};
    single(&lane, 1);
  };
  return [&key, runner](const codegen::Lane* lanes, uint64_t count) {
    constexpr size_t message_stack = size_t{16} * 1024;
    runtime::without_traces(key.wipe ? message_stack : 0,
                            [&] { run_portably(key.spec, key.shape, lanes, 1, count, &runner); });
  };
}

}  // namespace

Kernel long_layout(const KernelKey& key, const Kernel& blocks) {
  return {as_long_layout(key, blocks.report()),
          codegen::needs_tree(key.spec, key.shape) ? block_by_block(key, blocks) : in_steps(key, blocks)};
}

KernelReport as_long_layout(const KernelKey& key, KernelReport report) {
  const char* const cause = codegen::needs_tree(key.spec, key.shape)
                                ? "beyond a tree's first chunk or 256 bits of its output, each job in turn"
                                : "a long layout";
  report.reason = fmt::format("{} runs on the kernel for blocks: {}", cause, report.reason);
  return report;
}

}  // namespace hashjit::engine
