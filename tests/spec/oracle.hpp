// The families' rounds, written by hand from their standards. Kernels, built code and the interpreter all
// come from the programs and would share a mistake there, which these rounds don't.
#pragma once

#include <vector>

#include "spec/portable.hpp"

namespace hashjit::spec::oracle {

// Compresses the blocks onto `state`, and gives the trace of them all.
std::vector<Round> compress(const Spec& spec, uint8_t* state, const uint8_t* blocks, size_t count);

}  // namespace hashjit::spec::oracle
