// Hashes that are bound to arguments, and HMAC and PBKDF2 of one message. The batches of those are in batches.go.

package hashjit

/*
#include <hashjit/hashjit.h>

enum { most_arguments = 64 };

// The pack has each argument's name, as a C string, and then its bytes.
static int bind_pack(const hashjit_hash* hash, const uint8_t* data, const uint64_t* offsets, size_t count,
                     hashjit_hash** out) {
  hashjit_argument arguments[most_arguments];
  for (size_t i = 0; i < count; ++i, offsets += 2)
    arguments[i] = (hashjit_argument){(const char*)data + offsets[0], data + offsets[1], offsets[2] - offsets[1]};
  return hashjit_bind(hash, count ? arguments : NULL, count, out);
}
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

import (
	"fmt"
	"sort"
)

// Arguments gives a key, a salt or a context by its name, such as "key" or "hmac_key".
type Arguments map[string][]byte

// Bind returns an ordinary hash that holds these bytes in C's memory, and wipes them when it is collected. The new
// hash keeps any context that h has.
func (h *Hash) Bind(arguments Arguments) (*Hash, error) {
	if len(arguments) > C.most_arguments {
		return nil, fmt.Errorf("hashjit: a hash takes at most %d arguments, not %d", C.most_arguments, len(arguments))
	}
	var p pack
	defer p.wipe()
	if err := p.fillWithArguments(arguments); err != nil {
		return nil, err
	}
	plain, count := h.withoutContext(), C.size_t(len(arguments))
	var handle *C.hashjit_hash
	err := call(plain, func() C.int {
		return C.bind_pack(plain.handle, pointer(p.data), numbers(p.offsets), count, &handle)
	})
	if err != nil {
		return nil, err
	}
	bound, err := newHash(handle, boundBytes+len(p.data))
	if err != nil || h.ctx == nil {
		return bound, err
	}
	return bound.WithContext(h.ctx)
}

// fillWithArguments sorts the names, since the library runs a program once for each order of them.
func (p *pack) fillWithArguments(arguments Arguments) error {
	names := make([]string, 0, len(arguments))
	for name := range arguments {
		names = append(names, name)
	}
	sort.Strings(names)
	pieces := make([][]byte, 0, 2*len(names))
	for _, name := range names {
		text, err := withZero(name)
		if err != nil {
			return err
		}
		pieces = append(pieces, text, arguments[name])
	}
	p.fill(pieces)
	return nil
}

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
