// HMAC and PBKDF2 of one message. Their batches are in batches.go.

package hashjit

/*
#include <hashjit/hashjit.h>

static int hmac(const hashjit_hash* hash, const uint8_t* key, size_t key_size, const uint8_t* data, size_t size,
                uint8_t* out) {
  return hashjit_hmac(hash, key, key_size, data, size, out);
}
static int pbkdf2(const hashjit_hash* hash, const uint8_t* password, size_t password_size, const uint8_t* salt,
                  size_t salt_size, uint64_t iterations, uint8_t* out, size_t out_size) {
  return hashjit_pbkdf2(hash, password, password_size, salt, salt_size, iterations, out, out_size);
}
*/
import "C"

// HMAC authenticates one message. Compare the result with hmac.Equal.
func (h *Hash) HMAC(key, data []byte) ([]byte, error) {
	return h.digests(1, func(out *C.uint8_t) C.int {
		return C.hmac(h.handle, pointer(key), size(key), pointer(data), size(data), out)
	})
}

// PBKDF2 derives a key of outSize bytes.
func (h *Hash) PBKDF2(password, salt []byte, iterations uint64, outSize int) ([]byte, error) {
	return output(h, 1, outSize, func(out *C.uint8_t) C.int {
		return C.pbkdf2(h.handle, pointer(password), size(password), pointer(salt), size(salt),
			C.uint64_t(iterations), out, C.size_t(outSize))
	})
}
