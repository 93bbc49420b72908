// The work that rows are made of, done by hashjit through its C interface. Every job reads input().
#pragma once

#include <hashjit/hashjit.hpp>
#include <string>
#include <vector>

#include "bench/harness.hpp"

namespace hashjit::bench {

// The same random bytes in every run.
inline constexpr size_t input_size = size_t{4} << 20;
const uint8_t* input();

using Sizes = std::vector<size_t>;  // of messages that lie back to back
using Counts = std::vector<uint64_t>;
using Digester = std::function<void(const uint8_t* data, size_t size, uint8_t* out)>;

// Password i is followed by its salt, and then by password i + 1. Each key is one digest long.
inline constexpr size_t password_size = 12, salt_size = 16;
inline const uint8_t* password(size_t i) { return input() + i * (password_size + salt_size); }
inline const uint8_t* salt(size_t i) { return password(i) + password_size; }

// Rows time kernels, so none waits until compiling pays.
Hash eager(const std::string& spec, Options options = {});
Hash portable(const std::string& spec);

// The backends that have our own machine code for the spec here.
std::vector<std::string> native_backends_for(const std::string& spec);

// The fastest backend that does without the SHA instructions.
std::string backend_without_sha();

Digester digester(const Hash& hash);

// Where each message lies in input().
std::vector<const void*> starts_of(const Sizes& sizes);

// One call for each message.
Job one_by_one(Digester digest, size_t digest_size, Sizes sizes);
Job digests(const Hash& hash, Sizes sizes);
// One call for all.
Job digest_many(const Hash& hash, Sizes sizes);
Job digest_fixed(const Hash& hash, size_t size, size_t count);
Job chains(const Hash& hash, Counts iterations);
Job pbkdf2(const Hash& hash, size_t passwords, uint64_t iterations);

// A row with its expected results and no entries yet. Its unit is a block of the one message.
Row stream_row(std::string group, std::string name, const std::string& spec, size_t size);

std::string size_text(size_t bytes);  // 8 B, 1 KiB

}  // namespace hashjit::bench
