// Writes JSON.
#include "cli/json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/lab/json_string.hpp"

namespace hashjit::cli {

Json::Json(double value) {
  if (std::isfinite(value)) text_ = fmt::format("{}", value);
}

Json::Json(std::string_view value) : text_(engine::json_string(value)) {}

Json Json::object(const Members& members) {
  Json json;
  json.text_ = "{";
  for (const auto& [key, value] : members) {
    json.text_ += fmt::format("{}{}: {}", json.text_.size() > 1 ? ", " : "", Json(key).text_, value.text_);
  }
  json.text_ += '}';
  return json;
}

Json Json::array(const std::vector<Json>& items) {
  Json json;
  json.text_ = "[";
  for (const Json& item : items) json.text_ += (json.text_.size() > 1 ? ", " : "") + item.text_;
  json.text_ += ']';
  return json;
}

void Json::print() const { fmt::print("{}\n", text_); }

}  // namespace hashjit::cli
