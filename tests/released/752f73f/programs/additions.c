/* Calls what this release adds to hashjit.h, lab.h and sha256_90r.h. */
#include <hashjit/lab.h>
#include <sha256_90r.h>

#include "../../07f8e91/programs/support.h"

static uint8_t data[272], out[256];
static const void* const messages[] = {"abc", data};
static const size_t sizes[] = {3, 150};

static void batches(const hashjit_hash* hash) {
  const uint64_t offsets[] = {1, 4, 4, 200};
  OK(hashjit_digest_packed(hash, data, offsets, 3, out));
  show_bytes("digest_packed", out, 96);
  OK(hashjit_hmac_many(hash, "key", 3, messages, sizes, 2, out));
  show_bytes("hmac_many", out, 64);
}

static void long_output(const hashjit_hash* shake) {
  hashjit_stream* stream;
  OK(hashjit_xof(shake, "abc", 3, out, 150));
  show_bytes("xof", out, 150);
  OK(hashjit_xof_many(shake, messages, sizes, 2, out, 70));
  show_bytes("xof_many", out, 140);
  OK(hashjit_stream_new(shake, &stream));
  OK(hashjit_stream_update(stream, "abc", 3));
  SHOW(hashjit_stream_saved_size(stream));
  OK(hashjit_stream_squeeze(stream, out, 7));
  OK(hashjit_stream_squeeze(stream, out + 7, 143));
  show_bytes("squeeze", out, 150);
  hashjit_stream_free(stream);
}

static int count_round(void* context, const hashjit_round* round) {
  *(int*)context += round != NULL;
  return 0;
}

static void large_states(const hashjit_hash* shake) {
  uint8_t state[200];
  hashjit_stream* stream;
  hashjit_layout *layout, *keyed;
  hashjit_pair pair;
  int rounds = 0;
  OK(hashjit_stream_new(shake, &stream));
  OK(hashjit_stream_update(stream, data, 136));
  SHOW(hashjit_stream_midstate(stream, state));
  OK(hashjit_stream_midstate_sized(stream, state, sizeof state));
  hashjit_stream_free(stream);

  OK(hashjit_layout_compile_sized(shake, "midstate=136,secret=4,input=2", sizeof state, &layout));
  OK(hashjit_layout_with_secret(layout, "seed", 4, &keyed));
  hashjit_layout_free(layout);
  OK(hashjit_layout_digest(keyed, state, "a1a2", NULL, 2, out));
  show_bytes("layout", out, 128);
  hashjit_layout_free(keyed);

  OK(hashjit_compress_sized(shake, state, sizeof state, data, 2));
  show_bytes("compress", state, sizeof state);
  OK(hashjit_trace_sized(shake, state, sizeof state, data, 1, count_round, &rounds));
  OK(hashjit_compare_sized(shake, state, data, state, data + 1, sizeof state, 1, count_round, &rounds,
                           &pair));
  SHOW(rounds);
  SHOW(pair);
}

static void trees(const hashjit_hash* hash) {
  const size_t counts[] = {5, 3};
  const hashjit_ssz_list lists[] = {{16, 20}, {4, 9}};
  uint8_t path[HASHJIT_MAX_PATH_DIGESTS * 32];
  for (int rule = HASHJIT_TREE_BITCOIN; rule <= HASHJIT_TREE_SOLANA; ++rule) {
    const hashjit_ssz_list* list = rule == HASHJIT_TREE_SSZ ? lists : NULL;
    hashjit_merkle_tree* merkle;
    size_t size = sizeof path;
    OK(hashjit_merkle_roots(hash, rule, data, NULL, counts, list, 2, out));
    show_bytes("roots", out, 64);
    OK(hashjit_merkle_tree_new(hash, rule, data, NULL, 5, list, &merkle));
    OK(hashjit_merkle_tree_update(merkle, 4, data + 1, 32));
    OK(hashjit_merkle_tree_root(merkle, out));
    OK(hashjit_merkle_tree_path(merkle, 4, path, &size));
    show_bytes("root", out, 32);
    show_bytes("path", path, size);
    OK(hashjit_merkle_verify(hash, rule, out, data + 1, 32, 4, 5, path, size, list));
    SHOW(hashjit_merkle_verify(hash, rule, out, data + 2, 32, 4, 5, path, size, list));
    hashjit_merkle_tree_free(merkle);
  }
}

static int read_text(void* context, char* buffer, size_t* size) {
  Text* text = context;
  if (*size > text->size - text->read) *size = text->size - text->read;
  memcpy(buffer, text->bytes + text->read, *size);
  text->read += *size;
  return 0;
}

static void long_proofs(const hashjit_hash* hash) {
  static Text text;
  hashjit_proof_result result = {.size = sizeof result};
  hashjit_proof_options options = {.size = sizeof options, .seconds = 1e6, .segment_seconds = 1e6};
  OK(hashjit_prove(hash, data, 100, 2, NULL, append, &text));
  OK(hashjit_scan_proof(hash, read_text, &text, &result));
  SHOW(result.finished);
  text.size = result.resume_at;

  options.flags = HASHJIT_PROOF_RESUME | HASHJIT_PROOF_KEEP_WORK;
  OK(hashjit_prove(hash, result.end, 50, 1, &options, append, &text));
  printf("%s", text.bytes);
  options = (hashjit_proof_options){.size = sizeof options, .flags = HASHJIT_PROOF_PARTIAL};
  OK(hashjit_verify(hash, text.bytes, text.size - 10, &options, &result));
  SHOW(result.finished);
  SHOW(result.iterations);
  SHOW(result.resume_at);
}

static int show_diffusion(void* context, const hashjit_diffusion* diffusion, const uint32_t* flips) {
  printf("%s: %u rounds, %u input bits, %u\n", (const char*)context, diffusion->rounds, diffusion->input_bits,
         (unsigned)flips[0]);
  return 0;
}

static void sweeps(void) {
  const hashjit_sweep common = {.size = sizeof common, .first_rounds = 30, .last_rounds = 30, .samples = 64};
  hashjit_sweep sweep = common;
  sweep.first_input_bit = 8;
  sweep.input_bits = 3;
  OK(hashjit_avalanche("md5", NULL, &sweep, show_diffusion, NULL, "bits"));
  sweep = common;
  sweep.difference = data;
  sweep.difference_size = 64;
  OK(hashjit_avalanche("md5", NULL, &sweep, show_diffusion, NULL, "difference"));
}

static void drop_in(void) {
  SHOW(sha256_90r_init_library());
  SHOW(sha256_90r_selftest());
  SHOW(sha256_90r_backend_available(SHA256_90R_BACKEND_SCALAR));
  SHOW(sha256_90r_backend_performance(SHA256_90R_BACKEND_SCALAR) > 0);
  SHOW(sha256_90r_timing_test(SHA256_90R_MODE_SECURE, 100) >= 0);
  SHOW(strcmp(sha256_90r_version(), hashjit_version()));
  SHA256_90R_CTX* context = sha256_90r_new_backend(SHA256_90R_BACKEND_SCALAR);
  sha256_90r_final(context, out);
  show_bytes(sha256_90r_backend_name(context), out, SHA256_90R_DIGEST_SIZE);
  sha256_90r_free(context);
}

int main(void) {
  hashjit_hash *sha256, *shake;
  for (size_t i = 0; i < sizeof data; ++i) data[i] = (uint8_t)(7 * i);
  OK(hashjit_compile("sha256", "compile=lazy", &sha256));
  OK(hashjit_compile("shake256", "compile=eager", &shake));
  batches(sha256);
  long_output(shake);
  large_states(shake);
  trees(sha256);
  long_proofs(sha256);
  sweeps();
  drop_in();
  hashjit_free(sha256);
  hashjit_free(shake);
  return 0;
}
