// An x86 core that we know nothing of. Each figure is a middling one among the cores beside this file.
// The switch to SSE's encoding is Intel's, since a wrong guess there costs far more than a relay gains.
#pragma once

#include "codegen/cores/model.hpp"

namespace hashjit::codegen::unknown_x86 {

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

}  // namespace hashjit::codegen::unknown_x86
