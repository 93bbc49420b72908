// The named batches. Go may not pass C an array of its own pointers, so separate messages are copied back to back, a
// pack at a time.

package hashjit

/*
#include <hashjit/hashjit.h>

// Go may not pass a pointer to a struct that holds its own pointers, so C makes both structs.
static int batch(const hashjit_hash* hash, const uint8_t* data, size_t size, const uint64_t* offsets, size_t count,
                 uint8_t* out, size_t out_size) {
  const hashjit_part part = {.data = data, .size = size, .stride = size, .offsets = offsets};
  const hashjit_output output = {.data = out, .size = out_size};
  return hashjit_batch(hash, &part, 1, count, &output);
}

enum { most_messages = 4096 };

// The calls for keys take a pack as pointers and sizes.
typedef struct {
  const void* data[most_messages];
  size_t sizes[most_messages];
} table;

static void point_at(table* messages, const uint8_t* data, const uint64_t* offsets, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    messages->data[i] = data ? data + offsets[i] : NULL;
    messages->sizes[i] = offsets[i + 1] - offsets[i];
  }
}

static int hmac_many(const hashjit_hash* hash, const uint8_t* key, size_t key_size, const uint8_t* data,
                     const uint64_t* offsets, size_t count, uint8_t* out) {
  table messages;
  point_at(&messages, data, offsets, count);
  return hashjit_hmac_many(hash, key, key_size, messages.data, messages.sizes, count, out);
}

static int pbkdf2_many(const hashjit_hash* hash, const uint8_t* password_data, const uint64_t* password_offsets,
                       const uint8_t* salt_data, const uint64_t* salt_offsets, size_t count, uint64_t iterations,
                       uint8_t* out, size_t out_size) {
  table passwords, salts;
  point_at(&passwords, password_data, password_offsets, count);
  point_at(&salts, salt_data, salt_offsets, count);
  return hashjit_pbkdf2_many(hash, passwords.data, passwords.sizes, salts.data, salts.sizes, count, iterations,
                             out, out_size);
}
*/
import "C"

import "fmt"

// DigestFixed hashes messages of one size that lie back to back, and returns their digests back to back.
func (h *Hash) DigestFixed(data []byte, size int) ([]byte, error) {
	if size < 1 || len(data)%size != 0 {
		return nil, fmt.Errorf("hashjit: %d bytes aren't whole messages of %d", len(data), size)
	}
	count := len(data) / size
	return h.digests(count, func(out *C.uint8_t) C.int {
		return C.batch(h.handle, pointer(data), C.size_t(size), nil, C.size_t(count), out, 0)
	})
}

// DigestPacked hashes data[offsets[i]:offsets[i+1]] for each i, and returns the digests back to back.
func (h *Hash) DigestPacked(data []byte, offsets []uint64) ([]byte, error) {
	if len(offsets) == 0 {
		return []byte{}, nil
	}
	if err := requireOffsets(data, offsets); err != nil {
		return nil, err
	}
	count := len(offsets) - 1
	return h.digests(count, func(out *C.uint8_t) C.int {
		return C.batch(h.handle, pointer(data), 0, numbers(offsets), C.size_t(count), out, 0)
	})
}

// DigestMany hashes messages of any lengths. It copies them, which DigestFixed and DigestPacked don't.
func (h *Hash) DigestMany(messages [][]byte) ([][]byte, error) {
	return h.inPacks(messages, h.digestSize, func(p *pack, out *C.uint8_t) C.int {
		return C.batch(h.handle, pointer(p.data), 0, numbers(p.offsets), p.count(), out, 0)
	})
}

// XOFMany is XOF for each message.
func (h *Hash) XOFMany(messages [][]byte, outSize int) ([][]byte, error) {
	return h.inPacks(messages, outSize, func(p *pack, out *C.uint8_t) C.int {
		if outSize <= h.digestSize { // A batch would cut the digest of any hash, and takes a size of 0 for all of it.
			if status := C.hashjit_xof_many(h.handle, nil, nil, 0, nil, 0); status != C.HASHJIT_OK || outSize == 0 {
				return status
			}
		}
		return C.batch(h.handle, pointer(p.data), 0, numbers(p.offsets), p.count(), out, C.size_t(outSize))
	})
}

// HMACMany is HMAC for each message, under one key.
func (h *Hash) HMACMany(key []byte, messages [][]byte) ([][]byte, error) {
	return h.inPacks(messages, h.digestSize, func(p *pack, out *C.uint8_t) C.int {
		return C.hmac_many(h.handle, pointer(key), size(key), pointer(p.data), numbers(p.offsets), p.count(), out)
	})
}

// PBKDF2Many is PBKDF2 for each pair of a password and a salt.
func (h *Hash) PBKDF2Many(passwords, salts [][]byte, iterations uint64, outSize int) ([][]byte, error) {
	if len(salts) != len(passwords) {
		return nil, fmt.Errorf("hashjit: there are %d salts for %d passwords", len(salts), len(passwords))
	}
	var salt pack
	defer salt.wipe()
	return h.inPacks(passwords, outSize, func(password *pack, out *C.uint8_t) C.int {
		salt.fill(salts[:password.count()])
		salts = salts[password.count():]
		return C.pbkdf2_many(h.handle, pointer(password.data), numbers(password.offsets), pointer(salt.data),
			numbers(salt.offsets), password.count(), C.uint64_t(iterations), out, C.size_t(outSize))
	})
}

// A pack is messages as DigestPacked takes them.
type pack struct {
	data    []byte // `copies`, or the caller's only message
	offsets []uint64
	copies  []byte
}

func (p *pack) count() C.size_t { return size(p.offsets) - 1 }

func (p *pack) fill(messages [][]byte) {
	if cap(p.offsets) <= len(messages) {
		p.offsets = make([]uint64, len(messages)+1)
	}
	p.offsets = p.offsets[:len(messages)+1]
	for i, message := range messages {
		p.offsets[i+1] = p.offsets[i] + uint64(len(message))
	}
	if len(messages) == 1 {
		p.data = messages[0]
		return
	}
	if bytes := p.offsets[len(messages)]; uint64(cap(p.copies)) < bytes {
		p.wipe()
		p.copies = make([]byte, 0, bytes)
	}
	p.copies = p.copies[:0]
	for _, message := range messages {
		p.copies = append(p.copies, message...)
	}
	p.data = p.copies
}

func (p *pack) wipe() { wipe(p.copies[:cap(p.copies)]) }

// inPacks has `write` give `each` bytes for every message, and returns a slice for each.
func (h *Hash) inPacks(messages [][]byte, each int, write func(p *pack, out *C.uint8_t) C.int) ([][]byte, error) {
	out, err := room(len(messages), each)
	if err != nil {
		return nil, err
	}
	var p pack
	defer p.wipe()
	for done := 0; done < len(messages); done += int(p.count()) {
		p.fill(nextPack(messages[done:]))
		if err := call(h, func() C.int { return write(&p, pointer(out[done*each:])) }); err != nil {
			return nil, err
		}
	}
	results := make([][]byte, len(messages))
	for i := range results {
		results[i], out = out[:each:each], out[each:]
	}
	return results, nil
}

// nextPack returns the first messages, as many as go into one call. That is at least one.
func nextPack(messages [][]byte) [][]byte {
	const mostBytes = 16 << 20
	count, bytes := 1, len(messages[0])
	for count < len(messages) && count < C.most_messages && bytes+len(messages[count]) <= mostBytes {
		bytes += len(messages[count])
		count++
	}
	return messages[:count]
}
