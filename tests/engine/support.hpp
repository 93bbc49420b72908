// Runs a test on every backend, and gives the plain answers to compare with.
#pragma once

#include <doctest/doctest.h>

#include <hashjit/hashjit.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/bytes.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {

// One of each word size, byte order and kind of truncation.
inline const std::vector<std::string> varied_specs = {"sha256", "sha1", "md5", "sha512/224",
                                                      "sha256,rounds=17,digest_bits=61"};

struct Subject {
  Hash hash;
  spec::Spec spec;
  size_t lanes;  // of the shape's widest kernel

  [[nodiscard]] Bytes expected(View message) const { return portable_digest(spec, message); }
  [[nodiscard]] Bytes expected_chain(Bytes value, uint64_t iterations) const;
  [[nodiscard]] Bytes expected_hmac(View key, View message) const;
};

// Fails if the portable backend stands in for a kernel of `shape`, or if any kernel fell back.
Subject subject(const std::string& spec, const std::string& shape, const Options& options = {});

// `auto`, `portable` and each of our own that runs here and fits the spec. The others are skipped by name.
// HASHJIT_TEST_BACKEND=auto runs only that one.
void on_every_backend(const std::vector<std::string>& specs, const std::string& shape,
                      const std::function<void(const Subject&)>& test);

// What a call throws, as "STATUS: cause".
std::string failure(const std::function<void()>& call);
inline std::string failure(int status) { return std::to_string(status) + ": " + hashjit_last_error(); }

inline Bytes copy_of(View bytes) { return {bytes.begin(), bytes.end()}; }

inline void append(Bytes& to, View bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

inline Bytes joined(std::initializer_list<View> parts) {
  Bytes all;
  for (const View part : parts) append(all, part);
  return all;
}

inline View item(View items, size_t index, size_t size) { return items.subspan(index * size, size); }

// Sets a variable for a scope.
class Environment {
 public:
  Environment(const char* name, const char* value);
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace hashjit::test
