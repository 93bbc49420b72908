// JSON for the library's reports and the command's. The header is slow to compile: include it in no other.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace hashjit {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// The text is ASCII, so no control character reaches a terminal. A path need not be UTF-8, and gets U+FFFD
// where it isn't. With no `indent`, the text is one line.
inline std::string json_text(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

}  // namespace hashjit
