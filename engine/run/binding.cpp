#include "engine/run/binding.hpp"

#include "codegen/compiled.hpp"
#include "engine/errors.hpp"

namespace hashjit::engine {

using codegen::Part;
using codegen::Shape;

void Framing::require_long_output() const {
  if (!has_outer() && tail.size == 0) return;
  throw codegen::Unsupported(
      "an HMAC, and a hash such as KMAC that frames the message's end, give one digest and no more output; "
      "digest_bits sets its length");
}

Shape Framing::around(const Shape& shape) const {
  if (shape.midstates() != 0) refuse("a layout of a bound hash", "can't have a midstate");
  Shape framed = {shape.kind};
  for (codegen::Message message : shape.messages) {
    message.midstate = inner.length;
    if (head.size != 0) message.parts.insert(message.parts.begin(), {Part::Kind::secret, head.size});
    if (tail.size != 0) message.parts.push_back({Part::Kind::secret, tail.size});
    framed.messages.push_back(std::move(message));
    if (has_outer()) framed.messages.push_back({outer.length, {{Part::Kind::digest}}});
  }
  return framed;
}

}  // namespace hashjit::engine
