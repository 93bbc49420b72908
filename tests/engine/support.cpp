// The shared parts of the engine's tests.
#include "tests/engine/support.hpp"
#include "tests/support/system.hpp"

#include <cstdlib>
#include <set>

namespace hashjit::test {

Bytes Subject::expected_chain(Bytes value, uint64_t iterations) const {
  while (iterations-- != 0) value = expected(value);
  return value;
}

Bytes Subject::expected_hmac(View key, View message) const {
  Bytes inner = key.size() > spec.block_size() ? expected(key) : copy_of(key);
  inner.resize(spec.block_size());
  Bytes outer = inner;
  for (uint8_t& byte : inner) byte ^= 0x36;
  for (uint8_t& byte : outer) byte ^= 0x5c;
  return expected(joined({outer, expected(joined({inner, message}))}));
}

Subject subject(const std::string& spec, const std::string& shape, const Options& options) {
  const Hash hash = compile(spec, options);
  const std::string report = hash.explain(shape, Format::json);
  INFO(report);
  CHECK(report.find("\"fallback\": \"") == std::string::npos);
  CHECK((report.find("\"portable\"") != std::string::npos) == (options.backend == "portable"));
  const std::string key = "\"lanes\": ";
  return {hash, spec::parse(spec), std::stoul(report.substr(report.find(key) + key.size()))};
}

void on_every_backend(const std::vector<std::string>& specs, const std::string& shape,
                      const std::function<void(const Subject&)>& test) {
  static std::set<std::string> skipped;
  const std::vector<std::string> running = backends();
  const char* only = std::getenv("HASHJIT_TEST_BACKEND");
  for (const std::string backend :
       {"auto", "portable", "scalar", "sse", "avx", "avx2", "avx512", "sha-ni", "neon", "arm-sha"}) {
    if (only != nullptr && backend != only) continue;
    if (backend != "auto" && std::ranges::count(running, backend) == 0) {
      if (skipped.insert(backend).second) skip("the engine on " + backend, "this CPU can't run it");
      continue;
    }
    for (const std::string& spec : specs) {
      INFO(spec, " on ", backend);
      // Only the SHA instructions may refuse a spec, and never the standard ones that they were made for.
      const bool may_refuse = backend.find("sha") != std::string::npos && spec != "sha256" && spec != "sha1";
      if (may_refuse && failure([&] { compile(spec, {.backend = backend}); }).starts_with("3: ")) continue;
      test(subject(spec, shape, {.backend = backend}));
    }
  }
}

std::string failure(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return std::to_string(error.status()) + ": " + error.what();
  }
  return "no failure";
}

Environment::Environment(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  set_variable(name, value);
}

Environment::~Environment() { set_variable(name_, before_ ? before_->c_str() : nullptr); }

}  // namespace hashjit::test
