// A long layout runs on a kernel for `blocks`, in as many lanes as that has. Nothing is compiled for the
// layout itself, so its length costs no time at the start.
#pragma once

#include "engine/kernels/kernel.hpp"

namespace hashjit::engine {

// The key and `blocks` must outlive the result.
Kernel long_layout(const KernelKey& key, const Kernel& blocks);

// Turns the report of a kernel for `blocks` into that of the layout which runs on it.
KernelReport as_long_layout(const KernelKey& key, KernelReport report);

}  // namespace hashjit::engine
