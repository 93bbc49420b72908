// What the fuzz targets share. Each defines `fuzz`, and fails by aborting or by letting an exception out.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <string_view>

namespace hashjit::test {

void fuzz(std::string_view input);

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", rule);
  std::abort();
}

inline void require_readable(std::string_view message) {
  require(!message.empty() && message.size() < 1000, "a refusal has a short message");
  require(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }),
          "a message is one printable line");
}

// The call's result, or nothing where it refused its input in the proper way.
template <typename Call>
auto unless_refused(Call call) -> std::optional<decltype(call())> {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    require_readable(error.what());
  } catch (const Error& error) {
    if (error.status() != HASHJIT_BAD_INPUT && error.status() != HASHJIT_UNSUPPORTED) throw;
    require_readable(error.what());
  }
  return std::nullopt;
}

}  // namespace hashjit::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one file, and its own program
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hashjit::test::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
