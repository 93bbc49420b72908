// A message and its padding are first listed as pieces. Blocks are then cut from the front of the list. A
// long run of blocks within one piece is hashed where it lies. Any other block is put together in scratch
// memory, beside the one before it while there is room, since fewer calls of the kernel are faster.
#include "engine/kernels/layout_steps.hpp"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "engine/kernels/lane_room.hpp"
#include "spec/portable.hpp"

namespace hashjit::engine {
namespace {

using PieceKind = codegen::Part::Kind;
using Place = LayoutStep::Place;

// Copying fewer blocks than this is faster than giving them a call of their own.
constexpr size_t least_blocks_in_place = 2;

bool changes_along_a_chain(const LayoutPiece& piece) {
  return piece.kind == PieceKind::digest || piece.kind == PieceKind::counter ||
         piece.kind == PieceKind::decimal;
}

class StepCutter {
 public:
  StepCutter(const spec::Spec& spec, const codegen::Shape& shape, size_t room, LayoutSteps& out)
      : spec_(spec),
        block_size_(spec.block_size()),
        first_block_(LayoutSteps::least_room(state_pitch(spec), 0)),
        is_chain_(shape.kind == codegen::Shape::Kind::chain),
        room_(room),
        out_(out),
        secrets_(shape.midstates_size(spec)) {}

  void add(const codegen::Message& message) {
    MessageSteps& steps = out_.messages.emplace_back();
    list_pieces(message, steps.closing);
    if (message.midstate) {
      steps.midstate = spec_.state_size() * midstates_++;
    } else {
      steps.start.resize(spec_.state_size());
      spec::initial_state(spec_, steps.start.data());
      hash_leading_constants(steps);
    }
    if (const size_t blocks = steady_blocks(); is_chain_ && blocks != 0 && heads_ < LayoutSteps::most_heads) {
      steps.head_state = state_pitch(spec_) * ++heads_;
      steps.head = cut(blocks);
    }
    const bool closes = spec_.mode().closes();
    steps.steps = cut(size_left_ / block_size_ - (closes ? 1 : 0));
    if (closes) steps.steps.push_back(cut(1)[0]);
  }

  // Gives each step a place of its own in the scratch memory if all fit, and otherwise the same.
  void place_steps() {
    std::vector<LayoutStep*> steps;
    size_t total = first_block_;
    for (MessageSteps& message : out_.messages) {
      for (std::vector<LayoutStep>* list : {&message.head, &message.steps}) {
        for (LayoutStep& step : *list) {
          if (step.place != Place::scratch) continue;
          steps.push_back(&step);
          total += step.blocks * block_size_;
        }
      }
    }
    out_.steps_overlap = total > room_;
    out_.scratch_size = first_block_;
    for (LayoutStep* step : steps) {
      step->offset = out_.steps_overlap ? first_block_ : out_.scratch_size;
      out_.scratch_size = std::max(out_.scratch_size, step->offset + step->blocks * block_size_);
      for (LayoutPiece& piece : step->pieces) piece.to += step->offset;
    }
  }

 private:
  void list(const LayoutPiece& piece) {
    size_left_ += piece.size;
    const bool joins = !pieces_.empty() && pieces_.back().kind == piece.kind && !changes_along_a_chain(piece);
    if (joins) {
      pieces_.back().size += piece.size;
    } else if (piece.size != 0) {
      pieces_.push_back(piece);
    }
  }

  void list_constant(std::span<const uint8_t> bytes) {
    list({PieceKind::constant, out_.constants.size(), bytes.size()});
    out_.constants.insert(out_.constants.end(), bytes.begin(), bytes.end());
  }

  void list_pieces(const codegen::Message& message, std::vector<uint8_t>& closing) {
    for (const codegen::Part& part : message.parts) {
      switch (part.kind) {
        case PieceKind::constant: list_constant(part.bytes); break;
        case PieceKind::digest: list({part.kind, 0, spec_.digest_size()}); break;
        case PieceKind::counter:
          list({part.kind, part.big_endian ? sizeof(uint64_t) - part.size : 0, part.size, part.big_endian});
          break;
        case PieceKind::decimal: list({part.kind, sizeof(codegen::Counter) - part.size, part.size}); break;
        case PieceKind::input:
          list({part.kind, inputs_, part.size});
          inputs_ += part.size;
          break;
        case PieceKind::secret:
          list({part.kind, secrets_, part.size});
          secrets_ += part.size;
          break;
      }
    }
    const spec::Mode mode = spec_.mode();
    const size_t rest = mode.split(size_left_).rest;
    std::vector<uint8_t> tail(mode.padded_blocks(rest) * block_size_);
    mode.pad(tail.data(), rest, message.midstate.value_or(0) + size_left_);
    closing.resize(mode.mode_bytes());
    mode.close(closing.data(), message.midstate.value_or(0) + size_left_);
    list_constant(std::span(tail).subspan(rest));
  }

  // Takes up to so many bytes from the first piece.
  LayoutPiece take(size_t most) {
    LayoutPiece& front = pieces_.front();
    LayoutPiece taken = front;
    taken.size = std::min(most, front.size);
    front.from += taken.size;
    front.size -= taken.size;
    size_left_ -= taken.size;
    if (front.size == 0) pieces_.pop_front();
    return taken;
  }

  // The last block is always left, so that the message has a step to write its digest.
  void hash_leading_constants(MessageSteps& steps) {
    if (pieces_.front().kind != PieceKind::constant) return;
    const size_t blocks = std::min(pieces_.front().size, size_left_ - 1) / block_size_;
    spec::compress(spec_, steps.start.data(), &out_.constants[take(blocks * block_size_).from], blocks);
  }

  [[nodiscard]] size_t steady_blocks() const {
    size_t size = 0;
    for (auto piece = pieces_.begin(); piece != pieces_.end() && !changes_along_a_chain(*piece); ++piece)
      size += piece->size;
    return size / block_size_;
  }

  std::vector<LayoutStep> cut(size_t blocks) {
    std::vector<LayoutStep> steps;
    while (blocks != 0) {
      const LayoutPiece front = pieces_.front();
      const bool has_a_place = front.kind == PieceKind::input || front.kind == PieceKind::constant;
      const size_t whole = has_a_place ? std::min(front.size / block_size_, blocks) : 0;
      if (whole >= least_blocks_in_place || (whole == blocks && steps.empty())) {
        steps.push_back(
            {front.kind == PieceKind::input ? Place::input : Place::constants, front.from, whole, {}});
        take(whole * block_size_);
        blocks -= whole;
        continue;
      }
      if (steps.empty() || steps.back().place != Place::scratch ||
          first_block_ + (steps.back().blocks + 1) * block_size_ > room_) {
        steps.emplace_back();
      }
      assemble_block(steps.back());
      --blocks;
    }
    return steps;
  }

  void assemble_block(LayoutStep& step) {
    const size_t end = ++step.blocks * block_size_;
    for (size_t at = end - block_size_; at < end;) {
      LayoutPiece piece = take(end - at);
      piece.to = std::exchange(at, at + piece.size);
      LayoutPiece* const last = step.pieces.empty() ? nullptr : &step.pieces.back();
      if (last != nullptr && last->kind == piece.kind && last->big_endian == piece.big_endian &&
          last->from + last->size == piece.from) {
        last->size += piece.size;
      } else {
        step.pieces.push_back(piece);
      }
    }
  }

  const spec::Spec& spec_;
  size_t block_size_;
  size_t first_block_;  // where the scratch memory's states end
  bool is_chain_;
  size_t room_;
  LayoutSteps& out_;
  size_t secrets_;                  // where the next secret bytes lie behind the lane's state
  std::deque<LayoutPiece> pieces_;  // what is left of the message
  size_t size_left_ = 0, inputs_ = 0, midstates_ = 0, heads_ = 0;
};

}  // namespace

LayoutSteps::LayoutSteps(const spec::Spec& spec, const codegen::Shape& shape, size_t room) {
  StepCutter cutter(spec, shape, room, *this);
  for (const codegen::Message& message : shape.messages) cutter.add(message);
  cutter.place_steps();
}

}  // namespace hashjit::engine
