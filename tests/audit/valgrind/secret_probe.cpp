// Runs the library on secrets that are marked undefined, so that valgrind reports any branch or address that
// depends on one. Usage: secret_probe --backends | --plant branch|look-up | BACKEND...
#include <valgrind/memcheck.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <hashjit/values.hpp>
#include <string>
#include <vector>

namespace {

using Bytes = std::vector<uint8_t>;

[[noreturn]] void fail(const std::string& cause) {
  std::fprintf(stderr, "secret_probe: %s\n", cause.c_str());
  std::exit(2);
}

void must(int status) {
  if (status != HASHJIT_OK) fail(hashjit_last_error());
}

template <class Item = uint8_t>
std::vector<Item> secret(size_t count) {
  std::vector<Item> items(count, 0x5a);
  VALGRIND_MAKE_MEM_UNDEFINED(items.data(), count * sizeof(Item));
  return items;
}

// Had valgrind lost the secret on its way, it would have had nothing to report.
void require_secret(const uint8_t* bytes, size_t size, const char* what) {
  Bytes undefined(size);
  if (VALGRIND_GET_VBITS(bytes, undefined.data(), size) != 1) fail("run this under valgrind");
  if (std::ranges::count(undefined, 0) != 0) fail(std::string("the result of ") + what + " isn't secret");
}

class Probe {
 public:
  explicit Probe(const hashjit_hash* hash)
      : hash_(hash),
        size_(hashjit_digest_size(hash)),
        block_(hashjit_block_size(hash)),
        state_(hashjit_state_size(hash)) {
    for (size_t i = 0; i < jobs; ++i) {
      pointers_[i] = &data_[i];
      sizes_[i] = 1 + 29 * i;
      iterations_[i] = 1 + i % 3;
    }
  }

  void digests() {
    for (const size_t size : {size_t{1}, block_ - 8, block_, 3 * block_ + 5, several_chunks})
      run("digest", size_, [&](uint8_t* out) { return hashjit_digest(hash_, data_.data(), size, out); });
    run("digest_many", jobs * size_,
        [&](uint8_t* out) { return hashjit_digest_many(hash_, pointers_.data(), sizes_.data(), jobs, out); });
    const std::array<uint64_t, 4> offsets = {0, 9, 200, several_chunks};
    run("digest_packed", 3 * size_,
        [&](uint8_t* out) { return hashjit_digest_packed(hash_, data_.data(), offsets.data(), 3, out); });
    run("digest_fixed", jobs * size_,
        [&](uint8_t* out) { return hashjit_digest_fixed(hash_, data_.data(), 37, jobs, out); });
    must(hashjit_chain(hash_, secret(jobs * size_).data(), iterations_.data(), jobs));
    run("merkle_root", size_, [&](uint8_t* out) {
      return hashjit_merkle_root(hash_, HASHJIT_TREE_RFC6962, data_.data(), nullptr, 5, out);
    });
  }

  void long_output() {
    constexpr size_t size = 300;
    run("xof", size, [&](uint8_t* out) { return hashjit_xof(hash_, data_.data(), 50, out, size); });
    run("xof_many", jobs * size, [&](uint8_t* out) {
      return hashjit_xof_many(hash_, pointers_.data(), sizes_.data(), jobs, out, size);
    });
    hashjit_stream* stream = nullptr;
    must(hashjit_stream_new(hash_, &stream));
    must(hashjit_stream_update(stream, data_.data(), several_chunks));
    run("stream_squeeze", size, [&](uint8_t* out) { return hashjit_stream_squeeze(stream, out, size); });
    hashjit_stream_free(stream);
  }

  void keys() {
    for (const size_t key_size : {size_t{7}, block_ + 1}) {
      const Bytes key = secret(key_size);
      run("hmac", size_,
          [&](uint8_t* out) { return hashjit_hmac(hash_, key.data(), key_size, "text", 4, out); });
      run("hmac_many", jobs * size_, [&](uint8_t* out) {
        return hashjit_hmac_many(hash_, key.data(), key_size, pointers_.data(), sizes_.data(), jobs, out);
      });
      for (const uint64_t iterations : {1, 3}) {
        run("pbkdf2", 2 * size_ + 1, [&](uint8_t* out) {
          return hashjit_pbkdf2(hash_, key.data(), key_size, data_.data(), 9, iterations, out, 2 * size_ + 1);
        });
      }
    }
    run("pbkdf2_many", jobs * size_, [&](uint8_t* out) {
      return hashjit_pbkdf2_many(hash_, pointers_.data(), sizes_.data(), pointers_.data(), sizes_.data(),
                                 jobs, 2, out, size_);
    });
  }

  void streams() {
    must(hashjit_compress(hash_, secret(state_).data(), state_, data_.data(), 2));
    std::array<hashjit_stream*, 3> streams{};
    must(hashjit_stream_new(hash_, &streams[0]));
    must(hashjit_stream_new_hmac(hash_, data_.data(), 20, &streams[1]));
    for (const size_t size : {size_t{3}, 2 * block_})
      must(hashjit_stream_update(streams[1], data_.data(), size));
    must(hashjit_stream_copy(streams[1], &streams[2]));
    must(hashjit_stream_update_many(streams.data(), pointers_.data(), &sizes_[5], streams.size()));
    for (hashjit_stream* stream : streams) {
      run("stream_digest", size_, [&](uint8_t* out) { return hashjit_stream_digest(stream, out); });
      hashjit_stream_free(stream);
    }
  }

  void layouts() {
    const std::vector<uint64_t> counters = secret<uint64_t>(jobs);
    const std::string text = "midstate=" + std::to_string(block_) + ",input=5,counter=4le";
    hashjit_layout *bare = nullptr, *batch = nullptr, *chain = nullptr;
    must(hashjit_layout_compile(hash_, (text + ",secret=7").c_str(), &bare));
    must(hashjit_layout_with_secret(bare, data_.data(), 7, &batch));
    hashjit_layout_free(bare);
    must(hashjit_layout_compile(hash_, (text + ",digest").c_str(), &chain));
    run("layout_digest", jobs * size_, [&](uint8_t* out) {
      return hashjit_layout_digest(batch, data_.data(), data_.data(), counters.data(), jobs, out);
    });
    run("layout_chain", jobs * size_, [&](uint8_t* out) {
      return hashjit_layout_chain(chain, data_.data(), data_.data(), counters.data(), out, iterations_.data(),
                                  jobs);
    });
    hashjit_layout_free(batch);
    hashjit_layout_free(chain);
  }

 private:
  static constexpr size_t jobs = 19;              // full lanes, and then some left over
  static constexpr size_t several_chunks = 3100;  // of BLAKE3

  static void run(const char* what, size_t size, const auto& call) {
    Bytes out(size);
    must(call(out.data()));
    require_secret(out.data(), size, what);
  }

  const hashjit_hash* hash_;
  size_t size_, block_, state_;
  Bytes data_ = secret(several_chunks);
  std::array<const void*, jobs> pointers_{};
  std::array<size_t, jobs> sizes_{};
  std::array<uint64_t, jobs> iterations_{};
};

void probe_bound_hashes(const std::string& backend) {
  for (const auto& [spec, name] : {std::pair("blake2s,rounds=3", "key"),
                                   {"blake3,rounds=3", "context"},
                                   {"kmac128,rounds=4", "key"},
                                   {"siphash", "key"}}) {
    const Bytes key = secret(16);
    const hashjit_argument argument = {name, key.data(), key.size()};
    hashjit_hash *plain = nullptr, *bound = nullptr;
    must(hashjit_compile(spec, ("backend=" + backend).c_str(), &plain));
    must(hashjit_bind(plain, &argument, 1, &bound));
    Bytes digest(hashjit_digest_size(bound));
    must(hashjit_digest(bound, "text", 4, digest.data()));
    require_secret(digest.data(), digest.size(), "a bound hash");
    Probe(bound).digests();
    hashjit_free(plain);
    hashjit_free(bound);
  }
}

void probe(const std::string& backend) {
  // The compiler runs under valgrind too, so few rounds and families go through it. The C++ around a kernel
  // differs only by mode, byte order, word size and truncation.
  std::vector<std::string> specs = {"sha256,rounds=20,digest_bits=203"};
  if (backend == "auto") specs.insert(specs.end(), {"sha512,rounds=20", "md5,rounds=20"});
  if (backend == "portable")
    specs.insert(specs.end(), {"sha512", "sha1", "md5", "ripemd128", "ripemd160", "ripemd256", "ripemd320"});
  if (backend == "auto" || backend == "portable")
    specs.insert(specs.end(), {"shake128,rounds=4", "blake2s,rounds=3", "blake3,rounds=3"});
  for (const std::string& spec : specs) {
    hashjit_hash* hash = nullptr;
    const int status = hashjit_compile(spec.c_str(), ("backend=" + backend).c_str(), &hash);
    if (status == HASHJIT_UNSUPPORTED && backend != "auto" && backend != "portable") {
      std::printf("SKIPPED: valgrind on backend %s: %s\n", backend.c_str(), hashjit_last_error());
      return;
    }
    must(status);
    Probe calls(hash);
    calls.digests();
    if (spec.starts_with("shake") || spec.starts_with("blake3")) calls.long_output();
    calls.keys();
    calls.streams();
    calls.layouts();
    hashjit_free(hash);
  }
  if (backend == "auto" || backend == "portable") probe_bound_hashes(backend);
  std::printf("probed backend %s\n", backend.c_str());
}

void probe_hex_and_comparison() {
  const std::string hex = hashjit::to_hex(secret(40));
  require_secret(reinterpret_cast<const uint8_t*>(hex.data()), hex.size(), "to_hex");
  const uint8_t equal = hashjit_equal(secret(40).data(), secret(40).data(), 40);
  require_secret(&equal, 1, "hashjit_equal");
}

// What a careless caller does with an HMAC.
void plant(const std::string& leak) {
  hashjit_hash* hash = nullptr;
  std::array<uint8_t, HASHJIT_MAX_DIGEST_SIZE> mac{};
  must(hashjit_compile("sha256", nullptr, &hash));
  must(hashjit_hmac(hash, secret(16).data(), 16, "text", 4, mac.data()));
  hashjit_free(hash);
  static volatile uint8_t table[256];
  if (leak == "look-up") table[0] = table[mac[0]];
  if (leak == "branch" && mac[0] == 0) std::puts("zero");
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 1 && words[0] == "--backends") {
    const auto print = [](void*, const char* text, size_t size) {
      return int{std::fwrite(text, 1, size, stdout) != size};
    };
    must(hashjit_backends(print, nullptr));
  } else if (words.size() == 2 && words[0] == "--plant") {
    plant(words[1]);
  } else {
    probe_hex_and_comparison();
    std::ranges::for_each(words, probe);
  }
}
