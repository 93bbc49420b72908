/* hashjit's C interface. docs/library.md is its manual.
 *
 * Every `int` result but hashjit_equal's is a hashjit_status. Outputs lie back to back, and one that would
 * overwrite input that is still needed is refused. A pointer to no bytes may be NULL. Hashes and layouts may
 * be shared by any number of threads; a stream is changed by one at a time. Objects may be freed in any
 * order, and NULL may be freed. */
#ifndef HASHJIT_HASHJIT_H
#define HASHJIT_HASHJIT_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define HASHJIT_MAX_DIGEST_SIZE 64

typedef enum hashjit_status {
  HASHJIT_OK = 0,
  HASHJIT_CHECK_FAILED = 1, /* a proof or a Merkle path is wrong */
  HASHJIT_BAD_INPUT = 2,
  HASHJIT_UNSUPPORTED = 3,
  HASHJIT_NO_RESOURCES = 4, /* memory or threads */
  HASHJIT_CANCELLED = 5     /* by a callback */
} hashjit_status;

/* Callbacks run on the calling thread. One that returns anything but 0 cancels the call. */
typedef int (*hashjit_write)(void* context, const char* text, size_t size);
/* `*size` is the room in `buffer`. Set it to the bytes read, which is 0 only at the end. */
typedef int (*hashjit_read)(void* context, char* buffer, size_t* size);
typedef int (*hashjit_rewind)(void* context);
/* In a proof's iterations, or else roughly in blocks. `total` is 0 where it isn't known yet. */
typedef int (*hashjit_progress)(void* context, uint64_t done, uint64_t total);

/* The cause of this thread's last failure. It is valid until the thread's next failure. */
const char* hashjit_last_error(void);
const char* hashjit_version(void);
/* Writes the names of the backends that run on this machine, joined by commas. */
int hashjit_backends(hashjit_write write, void* context);
/* Writes the name of each OpenCL device on a line; the option `device=1` picks the first. Where there is
 * none, it fails and says why. */
int hashjit_devices(hashjit_write write, void* context);

/* ---- Hashes */

typedef struct hashjit_hash hashjit_hash;

/* `spec` is inline text, TOML or a program. `options` is NULL or like "backend=avx2,lanes=16,threads=2". With
 * "tuned=1" it reads the plans that `hashjit tune` has saved. Portable code hashes until the work done
 * repays compiling, unless the options say "compile=eager". */
int hashjit_compile(const char* spec, const char* options, hashjit_hash** out);
void hashjit_free(hashjit_hash* hash);
/* The same hash, but its long calls, and those of all that is made from it, ask `progress` every few
 * milliseconds. A cancelled call leaves streams, trees and input in place as they were, but the callback must
 * not use those. `release` may be NULL. It gets the context once the last of those objects is freed, or at
 * once if this call fails. */
int hashjit_with_progress(const hashjit_hash* hash, hashjit_progress progress, void* context,
                          void (*release)(void* context), hashjit_hash** out);
const char* hashjit_spec(const hashjit_hash* hash);   /* the canonical text */
size_t hashjit_digest_size(const hashjit_hash* hash); /* in bytes, as are the next two */
size_t hashjit_block_size(const hashjit_hash* hash);
size_t hashjit_state_size(const hashjit_hash* hash);

typedef enum hashjit_format { HASHJIT_TEXT = 0, HASHJIT_JSON = 1 } hashjit_format;

/* Compiles the kernels of `shape` ("chain", "fixed:64", "layout:..."; NULL for the usual shapes) and writes
 * the backend, plan, reason, code size and compile time of each, and the cause of any fallback. */
int hashjit_explain(const hashjit_hash* hash, const char* shape, hashjit_format format, hashjit_write write,
                    void* context);

/* One piece of each message. Set one of the three forms, and zero the rest. */
typedef struct hashjit_part {
  const void* data;
  size_t size, stride;         /* piece i has `size` bytes at data + i * stride; a stride of 0 shares one */
  const uint64_t* offsets;     /* or it is data[offsets[i]] up to data[offsets[i + 1]] */
  const void* const* pointers; /* or it has sizes[i] bytes at pointers[i] */
  const size_t* sizes;
} hashjit_part;

typedef struct hashjit_output {
  uint8_t* data;
  size_t size;   /* of each result: 0 is the digest's, less cuts it, and more is long output */
  size_t stride; /* 0 is back to back */
  int hex;       /* 1 writes twice as many bytes, as lower-case hex */
} hashjit_output;

/* Message i is piece i of each part, in turn. The named batches below are short ways to ask for this. */
int hashjit_batch(const hashjit_hash* hash, const hashjit_part* parts, size_t part_count, size_t count,
                  const hashjit_output* out);

/* `digest` and `digest_fixed` accept `out == data` where the digest is no longer than the message. */
int hashjit_digest(const hashjit_hash* hash, const void* data, size_t size, uint8_t* out);
int hashjit_digest_many(const hashjit_hash* hash, const void* const* data, const size_t* sizes, size_t count,
                        uint8_t* out);
/* `count` messages of `size` bytes, back to back. */
int hashjit_digest_fixed(const hashjit_hash* hash, const void* data, size_t size, size_t count, uint8_t* out);
/* Message i is data[offsets[i]] up to data[offsets[i + 1]], as in an Arrow column. Falling offsets are
 * refused. */
int hashjit_digest_packed(const hashjit_hash* hash, const void* data, const uint64_t* offsets, size_t count,
                          uint8_t* out);
/* Any amount of output, from a sponge or BLAKE3. Others give HASHJIT_UNSUPPORTED. The second writes
 * `out_size` bytes for each message. */
int hashjit_xof(const hashjit_hash* hash, const void* data, size_t size, uint8_t* out, size_t out_size);
int hashjit_xof_many(const hashjit_hash* hash, const void* const* data, const size_t* sizes, size_t count,
                     uint8_t* out, size_t out_size);
/* In place: value i, one digest long, is hashed iterations[i] times. */
int hashjit_chain(const hashjit_hash* hash, uint8_t* values, const uint64_t* iterations, size_t count);
/* Raw blocks, no padding. `state` is every state word, in the function's byte order. Here and in every
 * call, `state_size` must be what hashjit_state_size gives. */
int hashjit_compress(const hashjit_hash* hash, uint8_t* state, size_t state_size, const void* blocks,
                     size_t count);
/* Each of `count` states, back to back, takes its own `blocks_each` raw blocks. */
int hashjit_compress_many(const hashjit_hash* hash, uint8_t* states, size_t state_size, const void* blocks,
                          size_t blocks_each, size_t count);

/* ---- Keys. docs/keys.md has each hash's arguments. */

typedef struct hashjit_argument {
  const char* name;
  const void* data;
  size_t size;
} hashjit_argument;

/* An ordinary hash, which holds these bytes and wipes them when it is freed. */
int hashjit_bind(const hashjit_hash* hash, const hashjit_argument* arguments, size_t count,
                 hashjit_hash** out);

/* 1 if the bytes are equal, and else 0. The time doesn't depend on them, so this can check an HMAC. */
int hashjit_equal(const void* a, const void* b, size_t size);

int hashjit_hmac(const hashjit_hash* hash, const void* key, size_t key_size, const void* data, size_t size,
                 uint8_t* out);
/* Many messages under one key. */
int hashjit_hmac_many(const hashjit_hash* hash, const void* key, size_t key_size, const void* const* data,
                      const size_t* sizes, size_t count, uint8_t* out);
int hashjit_pbkdf2(const hashjit_hash* hash, const void* password, size_t password_size, const void* salt,
                   size_t salt_size, uint64_t iterations, uint8_t* out, size_t out_size);
/* Writes `out_size` bytes for each of `count` pairs of a password and a salt. */
int hashjit_pbkdf2_many(const hashjit_hash* hash, const void* const* passwords, const size_t* password_sizes,
                        const void* const* salts, const size_t* salt_sizes, size_t count, uint64_t iterations,
                        uint8_t* out, size_t out_size);

/* ---- Streams: a message that arrives in pieces */

typedef struct hashjit_stream hashjit_stream;

int hashjit_stream_new(const hashjit_hash* hash, hashjit_stream** out);
/* A stream whose digest is the HMAC under `key`. It can't be exported. */
int hashjit_stream_new_hmac(const hashjit_hash* hash, const void* key, size_t key_size, hashjit_stream** out);
int hashjit_stream_copy(const hashjit_stream* stream, hashjit_stream** out);
void hashjit_stream_free(hashjit_stream* stream);
/* Forgets the message, and keeps any key. */
int hashjit_stream_reset(hashjit_stream* stream);
int hashjit_stream_update(hashjit_stream* stream, const void* data, size_t size);
/* Advances different streams of one hash function together, with the options of the first. */
int hashjit_stream_update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                               size_t count);
/* The digest of the message so far. The stream stays open. */
int hashjit_stream_digest(const hashjit_stream* stream, uint8_t* out);
/* The next bytes of what hashjit_xof gives. The stream then takes no more input until it is reset. */
int hashjit_stream_squeeze(hashjit_stream* stream, uint8_t* out, size_t size);
/* The same for different streams of one hash function together. Each gives `size` bytes, and outputs that
 * overlap are refused. */
int hashjit_stream_squeeze_many(hashjit_stream* const* streams, uint8_t* const* outs, size_t size,
                                size_t count);
/* The state after whole blocks, for a layout's `midstate` or for hashjit_compress. */
int hashjit_stream_midstate(const hashjit_stream* stream, uint8_t* state, size_t state_size);
/* Versioned bytes that any machine can import. `*size` is the room in `out`, and then the bytes written. */
int hashjit_stream_export(const hashjit_stream* stream, uint8_t* out, size_t* size);
size_t hashjit_stream_saved_size(const hashjit_stream* stream); /* the room that an export needs now */
int hashjit_stream_import(const hashjit_hash* hash, const void* saved, size_t size, hashjit_stream** out);

/* A caller may keep a message in its own memory, as the midstate after its first `hashed` bytes and then the
 * rest. `hashed` is whole blocks, below the limit. Unless it is 0, the rest has at least `*least_rest` bytes.
 * The limit is 0 for a hash that is bound or needs to be, which gives out no state. */
uint64_t hashjit_midstate_limit(const hashjit_hash* hash, size_t* least_rest);
int hashjit_resume_digest(const hashjit_hash* hash, const uint8_t* state, size_t state_size, uint64_t hashed,
                          const void* rest, size_t size, uint8_t* out);
int hashjit_resume_stream(const hashjit_hash* hash, const uint8_t* state, size_t state_size, uint64_t hashed,
                          const void* rest, size_t size, hashjit_stream** out);

/* ---- Layouts: kernels for one shape of message */

typedef struct hashjit_layout hashjit_layout;

/* `text` is like "input=22,counter=1,digest". "Layouts" in docs/library.md has the grammar. */
int hashjit_layout_compile(const hashjit_hash* hash, const char* text, hashjit_layout** out);
/* A copy of the layout that holds the bytes of its `secret` items, back to back, and wipes them when it is
 * freed. Nothing is compiled. Without them, a layout that has such items refuses to hash. */
int hashjit_layout_with_secret(const hashjit_layout* layout, const void* secret, size_t size,
                               hashjit_layout** out);
void hashjit_layout_free(hashjit_layout* layout);
size_t hashjit_layout_input_size(const hashjit_layout* layout);    /* bytes for one job */
size_t hashjit_layout_midstate_size(const hashjit_layout* layout); /* bytes for one call */
/* Each of `count` jobs has its own input and counter, and all share `midstates`. What the layout doesn't use
 * may be NULL. */
int hashjit_layout_digest(const hashjit_layout* layout, const uint8_t* midstates, const void* inputs,
                          const uint64_t* counters, size_t count, uint8_t* out);
/* As hashjit_chain. A job's counter goes up by one after each iteration, and wraps. */
int hashjit_layout_chain(const hashjit_layout* layout, const uint8_t* midstates, const void* inputs,
                         const uint64_t* counters, uint8_t* values, const uint64_t* iterations, size_t count);
/* The lowest counter, of `count` from `first`, whose digest equals `target` in the bits of `mask`. Both are
 * one digest long. `*found` is 0 where there is none. */
int hashjit_layout_search(const hashjit_layout* layout, const uint8_t* midstates, const void* input,
                          uint64_t first, uint64_t count, const uint8_t* mask, const uint8_t* target,
                          uint64_t* counter, int* found);

/* ---- Merkle trees. docs/trees.md has their rules. */

typedef enum hashjit_tree {
  HASHJIT_TREE_BITCOIN = 0, /* leaves are transaction ids */
  HASHJIT_TREE_RFC6962 = 1, /* leaves are entries of any size */
  HASHJIT_TREE_SSZ = 2,     /* leaves are chunks */
  HASHJIT_TREE_SOLANA = 3   /* leaves are items of any size */
} hashjit_tree;

/* The leaves lie back to back. `sizes` is NULL where each is one digest long, as ids and chunks must be. */
int hashjit_merkle_root(const hashjit_hash* hash, hashjit_tree tree, const void* leaves, const size_t* sizes,
                        size_t count, uint8_t* out);

/* Makes an SSZ tree a list. Where a call takes one, NULL means a vector, or a tree of another kind. */
typedef struct hashjit_ssz_list {
  uint64_t limit;  /* in chunks; the tree is as high as so many need */
  uint64_t length; /* in the list's own elements; it is mixed into the root */
} hashjit_ssz_list;

/* The roots of `trees` trees, whose leaves lie back to back. Tree i has counts[i] leaves. `lists` is NULL, or
 * has one for each tree. */
int hashjit_merkle_roots(const hashjit_hash* hash, hashjit_tree tree, const void* leaves, const size_t* sizes,
                         const size_t* counts, const hashjit_ssz_list* lists, size_t trees, uint8_t* out);

/* A tree that keeps its nodes. Any number of threads may read one, while none updates it. */
typedef struct hashjit_merkle_tree hashjit_merkle_tree;

#define HASHJIT_MAX_PATH_DIGESTS 65

int hashjit_merkle_tree_new(const hashjit_hash* hash, hashjit_tree tree, const void* leaves,
                            const size_t* sizes, size_t count, const hashjit_ssz_list* list,
                            hashjit_merkle_tree** out);
void hashjit_merkle_tree_free(hashjit_merkle_tree* merkle);
int hashjit_merkle_tree_root(const hashjit_merkle_tree* merkle, uint8_t* out);
/* A leaf's inclusion proof: the siblings on its way up, back to back. `*size` is the room in `out`, and then
 * the bytes written. */
int hashjit_merkle_tree_path(const hashjit_merkle_tree* merkle, size_t index, uint8_t* out, size_t* size);
/* Replaces a leaf, and hashes only the nodes above it. */
int hashjit_merkle_tree_update(hashjit_merkle_tree* merkle, size_t index, const void* leaf, size_t leaf_size);
/* HASHJIT_CHECK_FAILED unless `path` shows that `leaf` is number `index`, from 0, of `count` under `root`. */
int hashjit_merkle_verify(const hashjit_hash* hash, hashjit_tree tree, const uint8_t* root, const void* leaf,
                          size_t leaf_size, uint64_t index, uint64_t count, const uint8_t* path,
                          size_t path_size, const hashjit_ssz_list* list);

/* ---- Proofs of sequential work. docs/proofs.md has the format.
 *
 * `options` and `result` may be NULL. Zero either struct, then set its `size` to its sizeof. */

typedef enum hashjit_proof_flag {
  HASHJIT_PROOF_PARTIAL = 1,   /* verify text that has no `end` as far as its last whole line */
  HASHJIT_PROOF_KEEP_WORK = 2, /* where `progress` cancels proving, first write a checkpoint */
  HASHJIT_PROOF_RESUME = 4     /* prove with no header, since `start` is the last value of a proof */
} hashjit_proof_flag;

typedef struct hashjit_proof_options {
  size_t size;
  uint64_t max_iterations; /* more in all is refused; 0 means 10^13 */
  hashjit_progress progress;
  void* context;          /* for `progress` */
  uint64_t flags;         /* a sum of hashjit_proof_flag */
  double seconds;         /* unless 0, proving ends after so long, and its `iterations` may be 0 */
  double segment_seconds; /* unless 0, proving also ends any segment that has taken so long */
} hashjit_proof_options;

/* Set for a valid proof, and for a wrong one (HASHJIT_CHECK_FAILED), whose figures cover its good start. */
typedef struct hashjit_proof_result {
  size_t size;
  const char* spec; /* as hashjit_spec gives it */
  uint8_t start[HASHJIT_MAX_DIGEST_SIZE];
  uint8_t end[HASHJIT_MAX_DIGEST_SIZE];
  uint64_t iterations;
  uint64_t segments;
  uint64_t bad_segment; /* the first, counted from 1; or 0 */
  uint64_t bad_line;    /* its line in the text; or 0 */
  uint64_t finished;    /* 1 if the proof is good and reaches its `end` */
  uint64_t resume_at;   /* the bytes of good text before `end`, or before a last line that was cut short */
} hashjit_proof_result;

/* Writes a proof of `iterations` in all, a line at a time. The last segment takes the remainder. */
int hashjit_prove(const hashjit_hash* hash, const uint8_t* start, uint64_t iterations, uint64_t segments,
                  const hashjit_proof_options* options, hashjit_write write, void* context);
int hashjit_verify(const hashjit_hash* hash, const char* text, size_t size,
                   const hashjit_proof_options* options, hashjit_proof_result* result);
/* In bounded memory. With `rewind` the text is read twice, and a malformed or too long proof is refused
 * before any hashing. It is NULL for a pipe. */
int hashjit_verify_from(const hashjit_hash* hash, hashjit_read read, hashjit_rewind rewind, void* context,
                        const hashjit_proof_options* options, hashjit_proof_result* result);
/* Checks the form and spec of a finished or partial proof, and hashes nothing: `result` is only its claim. */
int hashjit_scan_proof(const hashjit_hash* hash, hashjit_read read, void* context,
                       hashjit_proof_result* result);
/* Checkpoint i must be the value before it hashed iterations[i] times. `mixins` is NULL, or holds for each
 * segment NULL or one digest, which its last iteration hashes after the value. */
int hashjit_verify_segments(const hashjit_hash* hash, const uint8_t* start, const uint64_t* iterations,
                            const uint8_t* checkpoints, const uint8_t* const* mixins, size_t count,
                            const hashjit_proof_options* options, hashjit_proof_result* result);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */
#endif
