// Windows' own calls take UTF-16, and the library's text is UTF-8.
#pragma once

#include <windows.h>

#include <string>
#include <string_view>

namespace hashjit::runtime {

inline std::wstring to_utf16(std::string_view text) {
  std::wstring wide(text.size(), 0);
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string from_utf16(std::wstring_view wide) {
  std::string text(3 * wide.size(), 0);
  const auto size = static_cast<int>(wide.size());
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr));
  return text;
}

}  // namespace hashjit::runtime
