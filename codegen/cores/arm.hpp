// The AArch64 cores. Ports are laid out to give the sources' throughputs, and numbered alike in every core:
// arithmetic from 0, memory from 8 and vectors from 12.
#pragma once

#include "codegen/cores/model.hpp"

namespace hashjit::codegen {

// A core that we know nothing of. Each figure is a middling one among LLVM 19's models of Arm cores, none of
// which has a vector latency of one.
namespace unknown_arm {
inline constexpr Ports alus = ports(0, 1, 2), loads = ports(8, 9), stores = ports(9);
inline constexpr Ports vectors = ports(12, 13), sha = ports(12);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = alus},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 2, .ports = vectors},
    {.work = Work::vector_logic, .latency = 2, .ports = vectors},
    {.work = Work::vector_shift, .latency = 2, .ports = vectors},
    {.work = Work::vector_rotate, .latency = 2, .ports = sha},
    {.work = Work::vector_load, .latency = 6, .ports = loads},
    {.work = Work::shuffle, .latency = 2, .ports = vectors},
    {.work = Work::transfer, .latency = 3, .ports = vectors},
    {.work = Work::sha1_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha1_words_start, .latency = 2, .ports = sha},
    {.work = Work::sha1_words_finish, .latency = 2, .ports = sha},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha256_words_start, .latency = 2, .ports = sha},
    {.work = Work::sha256_words_finish, .latency = 2, .ports = sha},
    {.work = Work::sha512_rounds, .latency = 3, .ports = sha},
    {.work = Work::sha512_words, .latency = 2, .ports = sha},
});
inline constexpr CoreModel model = {.name = "an unknown AArch64 core",
                                    .issue_width = 4,
                                    .decoded_cache = 0,
                                    .decode_bytes = 16,
                                    .pipe_bytes = 16,
                                    .timings = timings};
}  // namespace unknown_arm

// Neoverse N1, as in Graviton 2 and Altra, from LLVM 19's scheduling model. N1 stands in for N2 and for
// Cortex-A, which also have two vector ports and shift on one.
namespace neoverse_n1 {
inline constexpr Ports vector_shifter = ports(13);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::vector_shift, .latency = 2, .ports = vector_shifter},
    {.work = Work::transfer, .latency = 3, .ports = vector_shifter},
});
inline constexpr CoreModel model = {.name = "Arm Neoverse N1",
                                    .issue_width = 4,
                                    .decoded_cache = 0,
                                    .decode_bytes = 16,
                                    .pipe_bytes = 16,
                                    .timings = timings};
}  // namespace neoverse_n1

// Neoverse V1, as in Graviton 3, from LLVM 19's scheduling model. V1 stands in for V2 and for Cortex-X, whose
// vector ports are the same.
namespace neoverse_v1 {
inline constexpr Ports alus = ports(0, 1, 2, 3), loads = ports(8, 9, 10), stores = ports(9, 10);
inline constexpr Ports vectors = ports(12, 13, 14, 15), vector_shifters = ports(13, 15), sha = ports(12);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = alus},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 2, .ports = vectors},
    {.work = Work::vector_logic, .latency = 2, .ports = vectors},
    {.work = Work::vector_shift, .latency = 2, .ports = vector_shifters},
    {.work = Work::vector_load, .latency = 6, .ports = loads},
    {.work = Work::shuffle, .latency = 2, .ports = vectors},
    {.work = Work::transfer, .latency = 3, .ports = vector_shifters},
    {.work = Work::sha512_rounds, .latency = 2, .ports = sha},
});
inline constexpr CoreModel model = {.name = "Arm Neoverse V1",
                                    .issue_width = 8,
                                    .decoded_cache = 3000,
                                    .decode_bytes = 20,
                                    .pipe_bytes = 16,
                                    .timings = timings};
}  // namespace neoverse_v1

// Neoverse V3, as in Graviton 5, from LLVM's scheduling model at 05ab888. V3 runs shifts and the SHA-3
// instructions on every vector port. Its front end is taken to be as wide as the issue.
namespace neoverse_v3 {
using neoverse_v1::vectors;
inline constexpr Ports alus = ports(0, 1, 2, 3, 4, 5, 6, 7), stores = ports(10, 11), movers = ports(12, 13);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = alus},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector_shift, .latency = 2, .ports = vectors},
    {.work = Work::vector_rotate, .latency = 2, .ports = vectors},
    {.work = Work::transfer, .latency = 3, .ports = movers},
});
inline constexpr CoreModel model = {.name = "Arm Neoverse V3",
                                    .issue_width = 10,
                                    .decoded_cache = 0,
                                    .decode_bytes = 40,
                                    .pipe_bytes = 16,
                                    .timings = timings,
                                    .predecessor = &neoverse_v1::model};
}  // namespace neoverse_v3

// The big core of Apple's M1, from Dougall Johnson's tables in dougallj/applecpu, stands in for later ones.
namespace apple {
inline constexpr Ports alus = ports(0, 1, 2, 3, 4, 5), loads = ports(8, 9, 10), stores = ports(10, 11);
inline constexpr Ports vectors = ports(12, 13, 14, 15), sha = ports(15);
inline constexpr auto timings = std::to_array<Timing>({
    {.work = Work::integer, .latency = 1, .ports = alus},
    {.work = Work::integer_shift, .latency = 1, .ports = alus},
    {.work = Work::load, .latency = 4, .ports = loads},
    {.work = Work::store, .latency = 1, .ports = stores},
    {.work = Work::vector, .latency = 2, .ports = vectors},
    {.work = Work::vector_logic, .latency = 2, .ports = vectors},
    {.work = Work::vector_shift, .latency = 2, .ports = vectors},
    {.work = Work::vector_rotate, .latency = 2, .ports = vectors},
    {.work = Work::vector_load, .latency = 6, .ports = loads},
    {.work = Work::shuffle, .latency = 2, .ports = vectors},
    {.work = Work::transfer, .latency = 3, .ports = vectors},
    {.work = Work::sha1_rounds, .latency = 4, .ports = sha, .port_cycles = 4},
    {.work = Work::sha1_words_start, .latency = 2, .ports = sha},
    {.work = Work::sha1_words_finish, .latency = 2, .ports = sha},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha, .port_cycles = 2},
    {.work = Work::sha256_words_start, .latency = 2, .ports = sha},
    {.work = Work::sha256_words_finish, .latency = 3, .ports = sha},
    {.work = Work::sha512_rounds, .latency = 3, .ports = sha, .port_cycles = 2},
    {.work = Work::sha512_words, .latency = 2, .ports = sha},
});
inline constexpr CoreModel model = {.name = "Apple",
                                    .issue_width = 8,
                                    .decoded_cache = 0,
                                    .decode_bytes = 32,
                                    .pipe_bytes = 16,
                                    .timings = timings};
}  // namespace apple

}  // namespace hashjit::codegen
