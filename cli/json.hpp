// A JSON value that can only be written: Json::object({{"rounds", 64}, {"names", Json::array(names)}}).
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hashjit::cli {

class Json {
 public:
  using Members = std::vector<std::pair<std::string_view, Json>>;

  // NOLINTBEGIN(google-explicit-constructor): values convert, so that a document reads as a literal.
  Json() = default;
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(std::string_view value);
  Json(const std::string& value) : Json(std::string_view(value)) {}
  Json(const char* value) : Json(std::string_view(value)) {}
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  // NOLINTEND(google-explicit-constructor)

  static Json object(const Members& members);
  static Json array(const std::vector<Json>& items);

  // To standard output, on one line.
  void print() const;

 private:
  std::string text_ = "null";
};

}  // namespace hashjit::cli
