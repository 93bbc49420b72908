#pragma once

#include <atomic>
#include <string>

namespace hashjit::test {

// A function that no other call names, so that no cache holds it. It is cheap to compile.
inline std::string fresh_spec(unsigned rounds = 4) {
  static std::atomic<unsigned> made = 0;
  return "sha256,rounds=" + std::to_string(rounds) + ",iv=" + std::to_string(++made) + ":1:2:3:4:5:6:7";
}

}  // namespace hashjit::test
