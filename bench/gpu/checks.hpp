// Compares each kind of work on a device with the same work on the CPU.
#pragma once

#include <hashjit/hashjit.hpp>

namespace hashjit::gpu {

// Gives bytes that differ from job to job, and from run to run only by their size.
Bytes varied_bytes(size_t size);

// Prints each shape with its verdict, on one line, and tells whether all agree.
bool check_shapes(const Hash& device, const Hash& cpu);

}  // namespace hashjit::gpu
