// Arm Neoverse V3, as in Graviton 5. Unlike V1 and V2, it runs shifts and the SHA-3 instructions on every
// vector port.
//
// Latencies and ports are from LLVM's scheduling model of V3 at 05ab888. The front end is taken to be as wide
// as the issue.
#pragma once

#include "codegen/cores/model.hpp"

namespace hashjit::codegen::neoverse_v3 {

inline constexpr Ports alus = ports(0, 1, 2, 3, 4, 5, 6, 7), loads = ports(8, 9, 10), stores = ports(10, 11);
inline constexpr Ports vectors = ports(12, 13, 14, 15), movers = ports(12, 13), sha = ports(12);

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
    {.work = Work::transfer, .latency = 3, .ports = movers},
    {.work = Work::sha1_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha1_words_start, .latency = 2, .ports = sha},
    {.work = Work::sha1_words_finish, .latency = 2, .ports = sha},
    {.work = Work::sha256_rounds, .latency = 4, .ports = sha},
    {.work = Work::sha256_words_start, .latency = 2, .ports = sha},
    {.work = Work::sha256_words_finish, .latency = 2, .ports = sha},
    {.work = Work::sha512_rounds, .latency = 2, .ports = sha},
    {.work = Work::sha512_words, .latency = 2, .ports = sha},
});

inline constexpr CoreModel model = {.name = "Arm Neoverse V3",
                                    .issue_width = 10,
                                    .decoded_cache = 0,
                                    .decode_bytes = 40,
                                    .pipe_bytes = 16,
                                    .timings = timings};

}  // namespace hashjit::codegen::neoverse_v3
