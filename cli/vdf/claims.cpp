// Compares a proof's figures with the user's.
#include "cli/vdf/claims.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hashjit::cli {
namespace {

void check_value(const char* which, const std::optional<Bytes>& wanted, const engine::DigestBytes& found) {
  if (!wanted || std::equal(wanted->begin(), wanted->end(), found.begin())) return;
  throw UnmetClaim(which, fmt::format("the proof's {} is {}, not {}", which,
                                      to_hex({found.data(), wanted->size()}), to_hex(*wanted)));
}

}  // namespace

void Claims::check_start(const engine::DigestBytes& found) const { check_value("start", start, found); }

void Claims::check(const engine::Verdict& found) const {
  check_start(found.start);
  check_value("end", end, found.end);
  if (found.iterations >= min_iterations) return;
  throw UnmetClaim("min-iterations", fmt::format("the proof has {} iterations, fewer than {}",
                                                 found.iterations, min_iterations));
}

}  // namespace hashjit::cli
