// What the user expects a proof to show: its start, its end and its least length.
#pragma once

#include <cstdint>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <stdexcept>
#include <string>

#include "engine/uses/proofs/verifier.hpp"

namespace hashjit::cli {

struct UnmetClaim : std::runtime_error {
  UnmetClaim(const char* name, const std::string& cause) : std::runtime_error(cause), option(name) {}
  const char* option;  // without its dashes
};

struct Claims {
  std::optional<Bytes> start, end;
  uint64_t min_iterations = 0;

  [[nodiscard]] bool any() const { return start || end || min_iterations != 0; }

  // A claim that isn't met throws UnmetClaim.
  void check_start(const engine::DigestBytes& found) const;
  void check(const engine::Verdict& found) const;
};

}  // namespace hashjit::cli
