// Reads the names of --files0-from as they come, and refuses those that du refuses.
#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "cli/input.hpp"
#include "cli/sum/names.hpp"

namespace hashjit::cli {
namespace {

constexpr size_t longest_name = size_t{256} * 1024;

// Why the name can't be used, or empty. `ended` says that a zero byte came after it.
std::string_view name_fault(const std::string& name, bool ended, bool from_standard_input) {
  if (name.empty()) return "invalid zero-length file name";
  if (name == "-" && from_standard_input) return "standard input holds the names, so - can't be one of them";
  if (!ended && name.find_first_of("\r\n") != std::string::npos && !runtime::status_of(name))
    return "names must end in a zero byte, as from `find -print0`, and these seem to be lines";
  if (name.size() > longest_name) return "a name is longer than 256 KiB";
  return "";
}

}  // namespace

void read_names(const std::string& path, const NameReport& report, const std::function<void()>& pause) {
  try {
    Descriptor input(path);
    std::string name;
    uint64_t number = 0;
    const auto take_name = [&](bool ended) {
      ++number;
      if (const std::string_view fault = name_fault(name, ended, path == "-"); !fault.empty()) {
        report.fault(fmt::format("{}:{}: {}", input.name(), number, fault));
      } else {
        report.next(name);
      }
      name.clear();
    };
    std::vector<char> buffer(longest_name);
    while (const size_t size = input.read(buffer)) {
      for (const char c : std::span(buffer).first(size)) {
        if (c == '\0') {
          take_name(true);
        } else if (name.size() <= longest_name) {
          name += c;
        }
      }
      pause();
    }
    if (!name.empty()) take_name(false);
  } catch (const std::system_error& error) {
    report.fault(error.what());
  }
}

}  // namespace hashjit::cli
