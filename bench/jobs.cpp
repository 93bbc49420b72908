#include "bench/jobs.hpp"

#include <cstring>
#include <random>

namespace hashjit::bench {

using detail::check;

const uint8_t* input() {
  struct alignas(64) Page {
    std::array<uint8_t, input_size> bytes;
  };
  static const std::unique_ptr<const Page> page = [] {
    auto made = std::make_unique<Page>();
    std::ranges::generate(made->bytes, std::mt19937());
    return made;
  }();
  return page->bytes.data();
}

Hash eager(const std::string& spec, Options options) {
  options.compile = "eager";
  return compile(spec, options);
}

Hash portable(const std::string& spec) { return compile(spec, {.backend = "portable"}); }

std::vector<std::string> native_backends_for(const std::string& spec) {
  std::vector<std::string> names = backends();
  std::erase_if(names, [&](const std::string& name) {
    if (name == "auto" || name == "portable" || name == "llvm" || name == "opencl") return true;
    try {
      compile(spec, {.backend = name});
      return false;
    } catch (const Error& error) {
      if (error.status() != HASHJIT_UNSUPPORTED) throw;
      return true;
    }
  });
  return names;
}

std::string backend_without_sha() {
  const std::vector<std::string> running = backends();
  for (const char* name : {"avx512", "avx2", "avx", "sse", "neon", "scalar"}) {
    if (std::ranges::count(running, name) != 0) return name;
  }
  return "portable";
}

Digester digester(const Hash& hash) {
  return [hash](const uint8_t* data, size_t size, uint8_t* out) {
    check(hashjit_digest(hash.handle(), data, size, out));
  };
}

Job one_by_one(Digester digest, size_t digest_size, Sizes sizes) {
  return [digest = std::move(digest), digest_size, sizes = std::move(sizes)](uint8_t* out) {
    const uint8_t* data = input();
    for (const size_t size : sizes) {
      digest(data, size, out);
      data += size;
      out += digest_size;
    }
  };
}

Job digests(const Hash& hash, Sizes sizes) {
  return one_by_one(digester(hash), hash.digest_size(), std::move(sizes));
}

std::vector<const void*> starts_of(const Sizes& sizes) {
  std::vector<const void*> starts;
  for (const uint8_t* data = input(); const size_t size : sizes)
    starts.push_back(std::exchange(data, data + size));
  return starts;
}

Job digest_many(const Hash& hash, Sizes sizes) {
  const std::vector<const void*> messages = starts_of(sizes);
  return [hash, messages, sizes = std::move(sizes)](uint8_t* out) {
    check(hashjit_digest_many(hash.handle(), messages.data(), sizes.data(), sizes.size(), out));
  };
}

Job digest_fixed(const Hash& hash, size_t size, size_t count) {
  return [=](uint8_t* out) { check(hashjit_digest_fixed(hash.handle(), input(), size, count, out)); };
}

Job chains(const Hash& hash, Counts iterations) {
  return [hash, iterations = std::move(iterations)](uint8_t* out) {
    std::memcpy(out, input(), iterations.size() * hash.digest_size());
    check(hashjit_chain(hash.handle(), out, iterations.data(), iterations.size()));
  };
}

Job pbkdf2(const Hash& hash, size_t passwords, uint64_t iterations) {
  std::vector<const void*> words, salts;
  for (size_t i = 0; i < passwords; ++i) {
    words.push_back(password(i));
    salts.push_back(salt(i));
  }
  const Sizes word_sizes(passwords, password_size), salt_sizes(passwords, salt_size);
  return [=](uint8_t* out) {
    check(hashjit_pbkdf2_many(hash.handle(), words.data(), word_sizes.data(), salts.data(), salt_sizes.data(),
                              passwords, iterations, out, hash.digest_size()));
  };
}

Row stream_row(std::string group, std::string name, const std::string& spec, size_t size) {
  const Hash judge = portable(spec);
  return {.group = std::move(group),
          .name = std::move(name),
          .unit = "block",
          .units = static_cast<double>(size) / static_cast<double>(judge.block_size()),
          .bytes = static_cast<double>(size),
          .output_size = judge.digest_size(),
          .expected = digests(judge, {size})};
}

std::string size_text(size_t bytes) {
  if (bytes % (1 << 20) == 0) return std::to_string(bytes >> 20) + " MiB";
  return bytes % 1024 == 0 ? std::to_string(bytes >> 10) + " KiB" : std::to_string(bytes) + " B";
}

}  // namespace hashjit::bench
