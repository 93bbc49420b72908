// Says which kernels a hash uses, and why.
#pragma once

#include <string>
#include <vector>

#include "engine/run/hasher.hpp"

namespace hashjit::engine {

// The shapes of a digest, a tree's node, a chain and PBKDF2.
std::vector<codegen::Shape> usual_shapes(const spec::Spec& spec);

// Compiles the kernels that the hasher uses for a shape, and describes them, widest first.
std::vector<KernelReport> report(const Hasher& hasher, const codegen::Shape& shape);

// Compiles every kernel of the shapes.
std::string explain_as_text(const Hasher& hasher, const std::vector<codegen::Shape>& shapes);

}  // namespace hashjit::engine
