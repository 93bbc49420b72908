// The x86-64 cores.
//
// Latencies and throughputs are from the AIDA64 dumps in InstLatx64 at 087af2c. The ports are laid out to
// give those throughputs. The cache sizes of Skylake and of Zen 3 to 5 are where our own loops slow down.
#pragma once

#include "codegen/cores/model.hpp"

namespace hashjit::codegen {

// A core that we know nothing of. Each figure is a middling one among the cores below. The switch to SSE's
// encoding is Intel's, since a wrong guess there costs far more than a relay gains.
namespace unknown_x86 {
inline constexpr Ports alus = ports(0, 1, 2, 3), shifters = ports(1, 2), loads = ports(4, 5),
                       stores = ports(6);
inline constexpr Ports vectors = ports(8, 9, 10), vector_shifters = ports(9, 10), sha = ports(8);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = shifters},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 1, .ports = vectors},
    {.work = Work::vector_logic, .latency = 1, .ports = vectors},
    {.work = Work::vector_shift, .latency = 1, .ports = vector_shifters},
    {.work = Work::vector_rotate, .latency = 1, .ports = vector_shifters},
    {.work = Work::vector_load, .latency = 7, .ports = loads},
    {.work = Work::shuffle, .latency = 1, .ports = vector_shifters},
    {.work = Work::transfer, .latency = 3, .ports = vectors},
    {.work = Work::sha1_rounds, .latency = 6, .ports = sha, .port_cycles = 2},
    {.work = Work::sha1_words_start, .latency = 2, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha1_words_finish, .latency = 2, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha, .port_cycles = 2},
    {.work = Work::sha256_words_start, .latency = 3, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_words_finish, .latency = 5, .ports = vectors, .port_cycles = 6},
});
inline constexpr CoreModel model = {.name = "an unknown x86-64 core",
                                    .issue_width = 5,
                                    .decoded_cache = 3000,
                                    .decode_bytes = 16,
                                    .pipe_bytes = 32,
                                    .sse_switch_cycles = 236,
                                    .timings = timings};
}  // namespace unknown_x86

// Skylake stands in for Intel's big cores before it too. None of them has SHA instructions.
namespace skylake {
inline constexpr Ports p0 = ports(0), p1 = ports(1), p5 = ports(5), p6 = ports(6);
inline constexpr Ports loads = ports(2, 3), stores = ports(4);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = p0 | p1 | p5 | p6},
    {.work = Work::integer_shift, .latency = 1, .ports = p0 | p6},
    {.work = Work::load, .latency = 5, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 1, .ports = p0 | p1 | p5},
    {.work = Work::vector_logic, .latency = 1, .ports = p0 | p1 | p5},
    {.work = Work::vector_shift, .latency = 1, .ports = p0 | p1},
    {.work = Work::vector_rotate, .latency = 1, .ports = p0 | p1},
    {.work = Work::vector_load, .latency = 7, .ports = loads},
    {.work = Work::shuffle, .latency = 1, .ports = p5},
    {.work = Work::transfer, .latency = 3, .ports = p5},
    // Port 1 takes no vectors while any of 64 bytes are in flight.
    {.work = Work::vector, .latency = 1, .ports = p0 | p5, .bytes = 64},
    {.work = Work::vector_logic, .latency = 1, .ports = p0 | p5, .bytes = 64},
    {.work = Work::vector_shift, .latency = 1, .ports = p0, .bytes = 64},
    {.work = Work::vector_rotate, .latency = 1, .ports = p0, .bytes = 64},
});
inline constexpr CoreModel model = {.name = "Intel Skylake",
                                    .issue_width = 4,
                                    .decoded_cache = 2500,
                                    .decode_bytes = 16,
                                    .pipe_bytes = 64,
                                    .timings = timings};
}  // namespace skylake

// Ice Lake, Tiger Lake and Rocket Lake. The cost of a switch to SSE's encoding is from a report to LLVM, "SHA
// instructions mixed with AVX degrades performance by 10x".
namespace ice_lake {
using skylake::p0, skylake::p1, skylake::p5;
inline constexpr Ports stores = ports(4, 9);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::shuffle, .latency = 1, .ports = p1 | p5},
    {.work = Work::shuffle, .latency = 1, .ports = p5, .bytes = 64},
    {.work = Work::sha1_rounds, .latency = 6, .ports = p5, .port_cycles = 3},
    {.work = Work::sha1_words_start, .latency = 2, .ports = p0 | p1, .port_cycles = 2},
    {.work = Work::sha1_words_finish, .latency = 6, .ports = p0 | p1, .port_cycles = 8},
    {.work = Work::sha256_rounds, .latency = 4, .ports = p5, .port_cycles = 3},
    {.work = Work::sha256_words_start, .latency = 5, .ports = p0 | p1, .port_cycles = 10},
    {.work = Work::sha256_words_finish, .latency = 11, .ports = p0 | p1, .port_cycles = 10},
});
inline constexpr CoreModel model = {.name = "Intel Ice Lake",
                                    .issue_width = 5,
                                    .decoded_cache = 2300,
                                    .decode_bytes = 16,
                                    .pipe_bytes = 64,
                                    .sse_switch_cycles = 236,
                                    .timings = timings,
                                    .predecessor = &skylake::model};
}  // namespace ice_lake

// Golden Cove, as in Alder Lake and Sapphire Rapids, stands in for the big cores after it too.
namespace golden_cove {
using skylake::p0, skylake::p1, skylake::p5, skylake::p6;
inline constexpr Ports p10 = ports(10), loads = ports(2, 3, 11);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = p0 | p1 | p5 | p6 | p10},
    {.work = Work::load, .latency = 5, .ports = loads},
    {.work = Work::vector_load, .latency = 7, .ports = loads},
    {.work = Work::sha1_rounds, .latency = 4, .ports = p5, .port_cycles = 3},
    {.work = Work::sha256_words_start, .latency = 5, .ports = p0 | p1, .port_cycles = 8},
    {.work = Work::sha256_words_finish, .latency = 6, .ports = p0 | p1, .port_cycles = 4},
});
inline constexpr CoreModel model = {.name = "Intel Golden Cove",
                                    .issue_width = 6,
                                    .decoded_cache = 4000,
                                    .decode_bytes = 32,
                                    .pipe_bytes = 64,
                                    .sse_switch_cycles = 236,
                                    .timings = timings,
                                    .predecessor = &ice_lake::model};
}  // namespace golden_cove

// Gracemont stands in for all of Intel's small cores, which have no cache of decoded instructions.
namespace gracemont {
inline constexpr Ports alus = ports(0, 1, 2, 3), loads = ports(4, 5), stores = ports(6, 7);
inline constexpr Ports vectors = ports(8, 9, 10), sha = ports(8);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = alus},
    {.work = Work::load, .latency = 3, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 1, .ports = vectors},
    {.work = Work::vector_shift, .latency = 1, .ports = vectors},
    {.work = Work::vector_load, .latency = 6, .ports = loads},
    {.work = Work::shuffle, .latency = 1, .ports = vectors},
    {.work = Work::transfer, .latency = 4, .ports = sha},
    {.work = Work::sha1_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha1_words_start, .latency = 3, .ports = sha},
    {.work = Work::sha1_words_finish, .latency = 3, .ports = sha},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha256_words_start, .latency = 3, .ports = sha},
    {.work = Work::sha256_words_finish, .latency = 3, .ports = sha},
});
inline constexpr CoreModel model = {.name = "Intel's small cores",
                                    .issue_width = 5,
                                    .decoded_cache = 0,
                                    .decode_bytes = 32,
                                    .pipe_bytes = 16,
                                    .timings = timings};
}  // namespace gracemont

// Zen 2 stands in for Zen 1 too.
namespace zen2 {
inline constexpr Ports alus = ports(0, 1, 2, 3), shifters = ports(1, 2), loads = ports(4, 5),
                       stores = ports(6);
inline constexpr Ports adders = ports(8, 9, 11), vector_shifter = ports(10), shufflers = ports(9, 10),
                       sha = ports(8);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = shifters},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 1, .ports = adders},
    {.work = Work::vector_shift, .latency = 1, .ports = vector_shifter},
    {.work = Work::vector_load, .latency = 7, .ports = loads},
    {.work = Work::shuffle, .latency = 1, .ports = shufflers},
    {.work = Work::transfer, .latency = 3, .ports = vector_shifter},
    {.work = Work::sha1_rounds, .latency = 6, .ports = sha, .port_cycles = 4},
    {.work = Work::sha1_words_start, .latency = 2, .ports = adders, .port_cycles = 2},
    {.work = Work::sha1_words_finish, .latency = 1, .ports = shufflers},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha, .port_cycles = 2},
    {.work = Work::sha256_words_start, .latency = 2, .ports = adders, .port_cycles = 2},
    {.work = Work::sha256_words_finish, .latency = 3, .ports = adders | vector_shifter, .port_cycles = 8},
});
inline constexpr CoreModel model = {.name = "AMD Zen 2",
                                    .issue_width = 5,
                                    .decoded_cache = 3400,
                                    .decode_bytes = 16,
                                    .pipe_bytes = 32,
                                    .returns_to_cache_at_jumps = true,
                                    .timings = timings};
}  // namespace zen2

namespace zen3 {
inline constexpr Ports alus = ports(0, 1, 2, 3), shifters = ports(1, 2), loads = ports(4, 5, 6),
                       vector_loads = ports(4, 5), stores = ports(7);
inline constexpr Ports vectors = ports(8, 9, 10, 11), vector_shifters = ports(9, 10), sha = ports(9);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = shifters},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 1, .ports = vectors},
    {.work = Work::vector_shift, .latency = 1, .ports = vector_shifters},
    {.work = Work::vector_load, .latency = 7, .ports = vector_loads},
    {.work = Work::shuffle, .latency = 1, .ports = vector_shifters},
    {.work = Work::transfer, .latency = 3, .ports = vectors},
    {.work = Work::sha1_rounds, .latency = 6, .ports = sha, .port_cycles = 2},
    {.work = Work::sha1_words_start, .latency = 2, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha1_words_finish, .latency = 1, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha256_words_start, .latency = 2, .ports = vectors, .port_cycles = 2},
    // sha256msg2 takes every vector port for two cycles, that of the rounds too.
    {.work = Work::sha256_words_finish, .latency = 4, .ports = vectors, .port_cycles = 8},
});
inline constexpr CoreModel model = {.name = "AMD Zen 3",
                                    .issue_width = 6,
                                    .decoded_cache = 3400,
                                    .decode_bytes = 18,
                                    .pipe_bytes = 32,
                                    .returns_to_cache_at_jumps = true,
                                    .timings = timings};
}  // namespace zen3

// Zen 4 runs a vector of 64 bytes in two halves. Its rotations were measured to share a port with the SHA
// rounds.
namespace zen4 {
using zen3::vectors, zen3::vector_shifters;
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::vector_logic, .latency = 1, .ports = vectors},
    {.work = Work::vector_rotate, .latency = 2, .ports = vector_shifters},
    {.work = Work::shuffle, .latency = 1, .ports = vectors},
    {.work = Work::sha1_words_finish, .latency = 2, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_words_start, .latency = 3, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_words_finish, .latency = 5, .ports = vectors, .port_cycles = 8},
});
inline constexpr CoreModel model = {.name = "AMD Zen 4",
                                    .issue_width = 6,
                                    .decoded_cache = 5100,
                                    .decode_bytes = 18,
                                    .pipe_bytes = 32,
                                    .returns_to_cache_at_jumps = true,
                                    .timings = timings,
                                    .predecessor = &zen3::model};
}  // namespace zen4

// The dumps give Zen 5's simple vector instructions one cycle, but in every kernel that we timed they take
// two. Nor does any kernel sustain its eight instructions in a cycle.
namespace zen5 {
inline constexpr Ports alus = ports(0, 1, 2, 3, 4, 5), shifters = ports(3, 4, 5), loads = ports(6, 7, 8, 9),
                       vector_loads = ports(6, 7), stores = ports(10, 11);
inline constexpr Ports vectors = ports(12, 13, 14, 15), vector_shifters = ports(13, 14), sha = ports(13);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = shifters},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    // Our loops store 64 bytes at most every second cycle.
    {.work = Work::store, .latency = 1, .ports = stores, .port_cycles = 4, .bytes = 64},
    {.work = Work::vector, .latency = 2, .ports = vectors},
    {.work = Work::vector_logic, .latency = 2, .ports = vectors},
    {.work = Work::vector_shift, .latency = 2, .ports = vector_shifters},
    {.work = Work::vector_rotate, .latency = 2, .ports = vector_shifters},
    {.work = Work::vector_load, .latency = 7, .ports = vector_loads},
    {.work = Work::shuffle, .latency = 2, .ports = vectors},
    {.work = Work::transfer, .latency = 4, .ports = vectors},
    {.work = Work::sha1_rounds, .latency = 6, .ports = sha, .port_cycles = 2},
    {.work = Work::sha1_words_start, .latency = 2, .ports = vectors},
    {.work = Work::sha1_words_finish, .latency = 2, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha, .port_cycles = 2},
    {.work = Work::sha256_words_start, .latency = 4, .ports = vectors, .port_cycles = 2},
    {.work = Work::sha256_words_finish, .latency = 6, .ports = vectors, .port_cycles = 8},
});
inline constexpr CoreModel model = {.name = "AMD Zen 5",
                                    .issue_width = 7,
                                    .decoded_cache = 5400,
                                    .decode_bytes = 18,
                                    .pipe_bytes = 64,
                                    .returns_to_cache_at_jumps = true,
                                    .timings = timings};
// The parts for laptops run a vector of 64 bytes in two halves.
inline constexpr CoreModel laptop_model = [] {
  CoreModel laptop = model;
  laptop.name = "AMD Zen 5 for laptops";
  laptop.pipe_bytes = 32;
  return laptop;
}();
}  // namespace zen5

}  // namespace hashjit::codegen
