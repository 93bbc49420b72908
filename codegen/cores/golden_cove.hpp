// Intel Golden Cove, as in Alder Lake and Sapphire Rapids. It stands in for the big cores after it too.
//
// Latencies and throughputs are from the AIDA64 dumps in InstLatx64 at 087af2c. The ports are laid out to
// give those throughputs. The cost of a switch to SSE's encoding is from a report to LLVM, "SHA instructions
// mixed with AVX degrades performance by 10x".
#pragma once

#include "codegen/cores/model.hpp"

namespace hashjit::codegen::golden_cove {

inline constexpr Ports p0 = ports(0), p1 = ports(1), p5 = ports(5), p6 = ports(6), p10 = ports(10);
inline constexpr Ports loads = ports(2, 3, 11), stores = ports(4, 9);

inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = p0 | p1 | p5 | p6 | p10},
    {.work = Work::integer_shift, .latency = 1, .ports = p0 | p6},
    {.work = Work::load, .latency = 5, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 1, .ports = p0 | p1 | p5},
    {.work = Work::vector_logic, .latency = 1, .ports = p0 | p1 | p5},
    {.work = Work::vector_shift, .latency = 1, .ports = p0 | p1},
    {.work = Work::vector_rotate, .latency = 1, .ports = p0 | p1},
    {.work = Work::vector_load, .latency = 7, .ports = loads},
    {.work = Work::shuffle, .latency = 1, .ports = p1 | p5},
    {.work = Work::transfer, .latency = 3, .ports = p5},
    // Port 1 takes no vectors while any of 64 bytes are in flight.
    {.work = Work::vector, .latency = 1, .ports = p0 | p5, .bytes = 64},
    {.work = Work::vector_logic, .latency = 1, .ports = p0 | p5, .bytes = 64},
    {.work = Work::vector_shift, .latency = 1, .ports = p0, .bytes = 64},
    {.work = Work::vector_rotate, .latency = 1, .ports = p0, .bytes = 64},
    {.work = Work::shuffle, .latency = 1, .ports = p5, .bytes = 64},
    {.work = Work::sha1_rounds, .latency = 4, .ports = p5, .port_cycles = 3},
    {.work = Work::sha1_words_start, .latency = 2, .ports = p0 | p1, .port_cycles = 2},
    {.work = Work::sha1_words_finish, .latency = 6, .ports = p0 | p1, .port_cycles = 8},
    {.work = Work::sha256_rounds, .latency = 4, .ports = p5, .port_cycles = 3},
    {.work = Work::sha256_words_start, .latency = 5, .ports = p0 | p1, .port_cycles = 8},
    {.work = Work::sha256_words_finish, .latency = 6, .ports = p0 | p1, .port_cycles = 4},
});

inline constexpr CoreModel model = {.name = "Intel Golden Cove",
                                    .issue_width = 6,
                                    .decoded_cache = 4000,
                                    .decode_bytes = 32,
                                    .pipe_bytes = 64,
                                    .sse_switch_cycles = 236,
                                    .timings = timings};

}  // namespace hashjit::codegen::golden_cove
