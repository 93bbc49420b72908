// The keys that a spec may have, for help texts.
#pragma once

#include <span>
#include <string_view>

namespace hashjit::spec {

struct KeyHelp {
  std::string_view name, meaning;
};

// The parser reads this same table. A user's program has the keys that it declares instead.
std::span<const KeyHelp> key_help();

}  // namespace hashjit::spec
