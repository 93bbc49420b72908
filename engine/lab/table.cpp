#include "engine/lab/table.hpp"

#include <algorithm>
#include <cstddef>

#include "spec/text.hpp"

namespace hashjit::engine {

std::string wrapped(std::string_view lead, std::string_view text) {
  constexpr size_t line_width = 80;
  std::string lines, line(lead);
  for (const std::string_view word : spec::split(text, ' ')) {
    if (line.size() > lead.size() && line.size() + word.size() > line_width) {
      line.back() = '\n';
      lines += line;
      line.assign(lead.size(), ' ');
    }
    line.append(word).append(" ");
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return lines + line + "\n";
}

std::string table(const std::vector<TableColumn>& columns, const std::vector<TableRow>& rows) {
  std::vector<size_t> widths(columns.size());
  TableRow headings;
  for (size_t i = 0; i < columns.size(); ++i) {
    for (const TableRow& row : rows) widths[i] = std::max(widths[i], row[i].size());
    if (widths[i] != 0) widths[i] = std::max(widths[i], columns[i].heading.size());
    headings.emplace_back(columns[i].heading);
  }
  const auto line_of = [&](const TableRow& row) {
    std::string line = "  ";
    for (size_t i = 0; i < columns.size(); ++i) {
      if (widths[i] == 0) continue;
      const bool is_right = columns[i].align == TableColumn::Align::right;
      if (i + 1 == columns.size() && !is_right) return wrapped(line, row[i]);
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (is_right ? padding + row[i] : row[i] + padding) + "  ";
    }
    return wrapped(line, "");
  };
  std::string text = line_of(headings);
  if (text == "\n") text.clear();
  for (const TableRow& row : rows) text += line_of(row);
  return text;
}

}  // namespace hashjit::engine
