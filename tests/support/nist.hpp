// The response files of NIST's Cryptographic Algorithm Validation Program.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "tests/support/bytes.hpp"
#include "tests/support/skip.hpp"

namespace hashjit::test {

struct NistCase {
  Bytes message;  // in a Monte Carlo file, the seed
  Bytes digest;
};

// `file` is a name such as "SHA256ShortMsg". The result is empty only after a named skip.
inline std::vector<NistCase> nist_cases(const std::string& file) {
  const auto path = vector_path("nist/" + file + ".rsp");
  if (!path) return {};
  std::vector<NistCase> cases;
  std::ifstream in(*path);
  Bytes message;
  bool empty = false;
  for (std::string line; std::getline(in, line);) {
    const auto field = spec::split(line, '=');
    if (field.size() != 2) continue;
    if (field[0] == "Len") empty = field[1] == "0";
    if (field[0] == "Msg" || field[0] == "Seed") message = empty ? Bytes() : from_hex(field[1]);
    if (field[0] == "MD") {
      cases.push_back({message, from_hex(field[1])});
      message = cases.back().digest;
    }
  }
  if (cases.empty()) throw std::runtime_error("no cases in " + *path);
  return cases;
}

// One Monte Carlo case: a thousand times, the last three values are hashed into the next.
inline Bytes monte_carlo(const Bytes& seed, const auto& hash) {
  Bytes window;
  for (int i = 0; i < 3; ++i) window.insert(window.end(), seed.begin(), seed.end());
  Bytes digest;
  for (int i = 0; i < 1000; ++i) {
    digest = hash(window);
    window.erase(window.begin(), window.begin() + static_cast<ptrdiff_t>(seed.size()));
    window.insert(window.end(), digest.begin(), digest.end());
  }
  return digest;
}

}  // namespace hashjit::test
