/* An outside program in C: prints SHA-256 of "abc". */
#include <hashjit/hashjit.h>
#include <stdio.h>

int main(void) {
  hashjit_hash* hash = NULL;
  uint8_t digest[32];
  if (hashjit_compile("sha256", NULL, &hash) || hashjit_digest(hash, "abc", 3, digest)) return 1;
  for (size_t i = 0; i < sizeof digest; ++i) printf("%02x", digest[i]);
  hashjit_free(hash);
  return 0;
}
