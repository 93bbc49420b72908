/* hashjit in a C program: prints the digest of standard input.
 *
 *   embed_c [SPEC] < FILE */
#include <hashjit/hashjit.h>
#include <stdio.h>

int main(int argc, char** argv) {
  static char buffer[1 << 16];
  uint8_t digest[HASHJIT_MAX_DIGEST_SIZE];
  hashjit_hash* hash = NULL;
  hashjit_stream* stream = NULL;

  int status = hashjit_compile(argc > 1 ? argv[1] : "sha256", NULL, &hash);
  if (status == HASHJIT_OK) status = hashjit_stream_new(hash, &stream);
  while (status == HASHJIT_OK && !feof(stdin) && !ferror(stdin)) {
    status = hashjit_stream_update(stream, buffer, fread(buffer, 1, sizeof buffer, stdin));
  }
  if (status == HASHJIT_OK) status = hashjit_stream_digest(stream, digest);

  const int failed = status != HASHJIT_OK || ferror(stdin);
  if (failed) {
    fprintf(stderr, "%s\n", status != HASHJIT_OK ? hashjit_last_error() : "can't read standard input");
  } else {
    for (size_t i = 0; i < hashjit_digest_size(hash); ++i) printf("%02x", digest[i]);
    printf("\n");
  }
  hashjit_stream_free(stream);
  hashjit_free(hash);
  return failed ? 2 : 0;
}
