// Lays text out for a terminal of 80 columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hashjit::engine {

// Gives `lead` and then `text`, which is broken at spaces and stays to the right of the lead.
std::string wrapped(std::string_view lead, std::string_view text);

struct TableColumn {
  enum class Align : bool { left, right };

  std::string_view heading;
  Align align = Align::left;
};
using TableRow = std::vector<std::string>;

// An indented table, whose last column is wrapped. A column with nothing in it is left out, and so is a first
// line with no headings.
std::string table(const std::vector<TableColumn>& columns, const std::vector<TableRow>& rows);

}  // namespace hashjit::engine
