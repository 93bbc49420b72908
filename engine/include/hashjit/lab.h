/* hashjit's tools for experiments with round counts. The rules at the top of hashjit.h hold here too, and
 * docs/experiments.md is the manual. Nothing here is constant-time: give it no secrets. */
#ifndef HASHJIT_LAB_H
#define HASHJIT_LAB_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C */
#include <hashjit/hashjit.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Compressions, round by round. States and blocks are as hashjit_compress takes them. */

/* RIPEMD has two lines, so it has two schedule words and two sets of variables, the left line's first. */
typedef struct hashjit_round {
  size_t block;             /* counted from 0 */
  size_t round;             /* within the block, counted from 0 */
  const uint64_t* schedule; /* the message word that the round takes */
  size_t schedule_count;
  const uint64_t* variables; /* a, b, c... after the round */
  size_t variable_count;
} hashjit_round;

/* What `round` points to is valid during the callback. */
typedef int (*hashjit_on_round)(void* context, const hashjit_round* round);

int hashjit_trace(const hashjit_hash* hash, const uint8_t* state, size_t state_size, const void* blocks,
                  size_t count, hashjit_on_round on_round, void* context);

/* Two outputs collide where their leftmost `digest_bits` agree. */
typedef enum hashjit_pair {
  HASHJIT_PAIR_DIFFERENT = 0,       /* the outputs don't collide */
  HASHJIT_PAIR_IDENTICAL = 1,       /* the inputs are the same */
  HASHJIT_PAIR_COLLISION = 2,       /* from the spec's IV */
  HASHJIT_PAIR_SEMI_FREE_START = 3, /* from one state that isn't the IV */
  HASHJIT_PAIR_FREE_START = 4       /* from two states */
} hashjit_pair;

/* Compresses `count` blocks from each state. `on_round` is NULL, or gets the xor of the two traces. */
int hashjit_compare(const hashjit_hash* hash, const uint8_t* state, const void* blocks, const uint8_t* state2,
                    const void* blocks2, size_t state_size, size_t count, hashjit_on_round on_round,
                    void* context, hashjit_pair* out);

/* ---- Avalanche
 *
 * A sample is a random block. It is compressed from the IV as it is, and once with each of its bits flipped.
 * A cell is one input bit and one of the leftmost `digest_bits` output bits, and its bias is how far the
 * share of samples that flip it lies from a half. Bit 0 is the top bit of the first byte. */

/* Zero it, then set `size` to its sizeof. */
typedef struct hashjit_sweep {
  size_t size;
  unsigned first_rounds; /* 0 means 1 */
  unsigned last_rounds;  /* 0 means the spec's own count */
  uint64_t samples;      /* for each count, at most 2^31; 0 means 4096 */
  uint64_t seed;
  hashjit_progress progress; /* in compressions */
  void* context;             /* for `progress` */
  unsigned first_input_bit;  /* only `input_bits` bits from this one on are flipped */
  unsigned input_bits;       /* 0 means the rest of the block */
  /* NULL, or one block that is xored into each sample in place of single bits. The results then have one
   * input bit, numbered 0, which stands for the whole difference. */
  const uint8_t* difference;
  size_t difference_size;
  /* Each of these is NULL, or has the size that follows it. */
  const uint8_t* state; /* in place of the IV */
  size_t state_size;
  const uint8_t* state_difference; /* is xored into the state, beside any `difference` in the block */
  size_t state_difference_size;
  const uint8_t* expected; /* an xor of the two outputs to count: one digest or one state */
  size_t expected_size;
  const uint8_t* mask; /* the bits of `expected` that must match; NULL is all */
  size_t mask_size;
  int random_states; /* 1 gives each sample a random state, but for the mode words */
} hashjit_sweep;

/* The result for one round count. A random function is within both limits 9,999 times in 10,000. */
typedef struct hashjit_diffusion {
  unsigned rounds;
  int looks_random; /* within both limits; more samples may still find a bias */
  uint64_t samples;
  unsigned input_bits, output_bits;
  double mean;       /* the share of output bits that flip */
  double mean_limit; /* on its distance from a half */
  double worst_bias; /* 0 to 0.5 */
  unsigned worst_input_bit, worst_output_bit;
  double chance_bias; /* a random function's median worst bias */
  double bias_limit;
  double speed;     /* compressions a second on one thread, without the counting */
  uint64_t matches; /* the samples that gave the expected difference */
} hashjit_diffusion;

/* `flips[i * output_bits + j]` samples flipped output bit j with input bit `first_input_bit + i`. Valid
 * during the callback, which comes as soon as its count is finished. */
typedef int (*hashjit_on_diffusion)(void* context, const hashjit_diffusion* diffusion, const uint32_t* flips);

/* Measures `spec` with its `rounds` key set to each count in turn. All but `speed` depends on the spec and
 * the sweep alone. `svg` gets a picture at the end. `options`, `sweep` and `svg` may be NULL. */
int hashjit_avalanche(const char* spec, const char* options, const hashjit_sweep* sweep,
                      hashjit_on_diffusion on_diffusion, hashjit_write svg, void* context);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */
#endif
