// Draws an avalanche sweep as SVG: two curves by round count, and two heat maps of bias.
#include "engine/lab/picture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <string_view>

#include "engine/lab/statistics.hpp"
#include "spec/text.hpp"

namespace hashjit::engine {
namespace {

using Counts = std::span<const hashjit_diffusion>;

// Shade 0 is within chance, and the rest share the range from there to a bias of 0.5 in equal ratios.
constexpr std::array colours = {"#f4f6f8", "#fdd9a0", "#fbb065", "#f07f45", "#d44a3a", "#a02040", "#521240"};
constexpr std::string_view blue = "#1f5fa8";
constexpr std::string_view red = "#a02040";

uint8_t shade(double bias, double limit) {
  if (bias <= limit) return 0;
  return static_cast<uint8_t>(
      std::ceil(std::log(bias / limit) / std::log(0.5 / limit) * (colours.size() - 1)));
}

// The text is ours or a spec's, and holds none of XML's special characters.
std::string text(double x, double y, std::string_view words, std::string_view style = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, style, words);
}

// A vertical axis, with the values that get a label.
struct Scale {
  double bottom, top;
  std::vector<double> labels;
  bool logarithmic = false;

  // Gives 0 at the bottom and 1 at the top. A bias of zero has no logarithm, so it is drawn at the bottom.
  [[nodiscard]] double share(double value) const {
    return logarithmic ? std::log(std::max(value, bottom) / bottom) / std::log(top / bottom)
                       : (value - bottom) / (top - bottom);
  }
};

// A power of two that needs at most eight labels.
unsigned bit_step(unsigned bits) { return std::bit_ceil((bits + 7) / 8); }

// Each label stands at the middle of its bit's row.
Scale bit_scale(unsigned first, unsigned bits) {
  Scale scale{first - 0.5, first + bits - 0.5, {}};
  for (unsigned bit = first; bit < first + bits; ++bit) {
    if (bit % bit_step(bits) == 0) scale.labels.push_back(bit);
  }
  return scale;
}

// The axis reaches well below what chance gives, so that the counts that pass don't lie on the frame.
Scale bias_scale(const hashjit_diffusion& any) {
  Scale scale{std::max(any.chance_bias, any.bias_limit / 4) / 3, 0.7, {}, true};
  for (int exponent = -1; std::pow(10, exponent + 1) > scale.bottom; --exponent) {
    for (const int digit : {5, 2, 1}) {
      const double label = digit * std::pow(10, exponent);
      if (label >= scale.bottom) scale.labels.push_back(label);
    }
  }
  return scale;
}

// A plot of whole-numbered columns from `first`.
struct Panel {
  static constexpr double width = 440, height = 256;
  double left, upper;
  unsigned first, columns;
  Scale scale;

  [[nodiscard]] double x(double column) const { return left + ((column - first + 0.5) * width / columns); }
  [[nodiscard]] double y(double value) const { return upper + (height * (1 - scale.share(value))); }
  [[nodiscard]] double lower() const { return upper + height; }

  [[nodiscard]] std::string frame(std::string_view title, std::string_view x_name, unsigned x_step,
                                  std::string_view y_name) const {
    constexpr std::string_view centred = "text-anchor='middle'";
    std::string svg = text(left, upper - 10, title, "font-size='14' font-weight='bold'");
    std::string ticks;
    for (unsigned column = (first + x_step - 1) / x_step * x_step; column < first + columns;
         column += x_step) {
      ticks += fmt::format("M{:.1f} {}v4", x(column), lower());
      svg += text(x(column), lower() + 17, std::to_string(column), centred);
    }
    for (const double label : scale.labels) {
      ticks += fmt::format("M{} {:.1f}h-4", left, y(label));
      svg += text(left - 7, y(label) + 4, fmt::format("{:g}", label), "text-anchor='end'");
    }
    svg += text(left + (width / 2), lower() + 35, x_name, centred);
    svg += text(-(upper + (height / 2)), left - 52, y_name, "text-anchor='middle' transform='rotate(-90)'");
    return svg + fmt::format("<path d='M{} {}h{}v{}h-{}z{}' fill='none' stroke='#555'/>\n", left, upper,
                             width, height, width, ticks);
  }

  [[nodiscard]] std::string curve(Counts counts, double hashjit_diffusion::* field) const {
    std::string points;
    std::string dots;
    for (const hashjit_diffusion& count : counts) {
      points += fmt::format("{:.1f},{:.1f} ", x(count.rounds), y(count.*field));
      dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='1.8'/>", x(count.rounds), y(count.*field));
    }
    return fmt::format(
        "<polyline points='{0}' fill='none' stroke='{1}' stroke-width='1.5'/>\n<g fill='{1}'>{2}</g>\n",
        points, blue, dots);
  }

  [[nodiscard]] std::string level(double value, std::string_view name) const {
    return fmt::format("<path d='M{} {:.1f}h{}' stroke='#777' stroke-dasharray='5 4'/>\n", left, y(value),
                       width) +
           text(left + width - 6, y(value) - 7, name, "text-anchor='end' fill='#555'");
  }

  [[nodiscard]] std::string mark(unsigned column) const {
    return fmt::format("<path d='M{:.1f} {}v{}' stroke='{}' stroke-dasharray='2 3' stroke-width='1.5'/>\n",
                       x(column), upper, height, red);
  }

  // A cell can be smaller than a pixel, so where only a few are biased, each gets a ring.
  [[nodiscard]] std::string rings(std::span<const uint8_t> shades) const {
    constexpr std::ptrdiff_t few = 64;
    if (std::ranges::count_if(shades, [](uint8_t cell) { return cell != 0; }) > few) return "";
    const size_t rows = shades.size() / columns;
    std::string path;
    for (size_t at = 0; at < shades.size(); ++at) {
      const size_t column = first + (at / rows), row = at % rows;
      if (shades[at] == 0) continue;
      path += fmt::format("M{:.1f} {:.1f}m-5 0a5 5 0 0 0 10 0a5 5 0 0 0 -10 0",
                          x(static_cast<double>(column)), y(static_cast<double>(row)));
    }
    return fmt::format("<path d='{}' fill='none' stroke='{}'/>\n", path, red);
  }

  // `shades` holds a column at a time. A path for each shade, of runs, keeps the file small.
  [[nodiscard]] std::string heat_map(std::span<const uint8_t> shades) const {
    const size_t rows = shades.size() / columns;
    std::array<std::string, colours.size()> paths;
    for (size_t at = 0, run = 0; at < shades.size(); at += run) {
      for (run = 1; (at + run) % rows != 0 && shades[at + run] == shades[at];) ++run;
      if (shades[at] != 0) paths[shades[at]] += fmt::format("M{} {}h1v{}h-1z", at / rows, at % rows, run);
    }
    paths[0] = fmt::format("M0 0h{0}v{1}h-{0}z", columns, rows);
    std::string svg =
        fmt::format("<g transform='translate({} {}) scale({} {})' shape-rendering='crispEdges'>\n", left,
                    lower(), width / columns, -height / static_cast<double>(rows));
    for (size_t i = 0; i < paths.size(); ++i)
      svg += fmt::format("<path fill='{}' d='{}'/>\n", colours[i], paths[i]);
    return svg + "</g>\n";
  }
};

// The first of 1, 2, 5, 10, 20... that needs at most ten labels.
unsigned round_step(unsigned range) {
  for (unsigned scale = 1;; scale *= 10) {
    for (const unsigned step : {scale, 2 * scale, 5 * scale}) {
      if (range <= 10 * step) return step;
    }
  }
}

std::string legend(double x, double y, double limit) {
  std::string svg = text(x - 10, y + 11, "bias", "text-anchor='end'");
  for (size_t i = 0; i < colours.size(); ++i, x += 60) {
    svg += fmt::format(
        "<rect x='{}' y='{}' width='60' height='14' fill='{}' stroke='#555' stroke-width='0.5'/>\n", x, y,
        colours[i]);
    if (i == 0) svg += text(x + 30, y + 11, "chance", "text-anchor='middle' font-size='11'");
    const double edge = limit * std::pow(0.5 / limit, static_cast<double>(i) / (colours.size() - 1));
    svg += text(x + 60, y + 28, fmt::format("{:.2g}", edge), "text-anchor='middle'");
  }
  return svg;
}

}  // namespace

void AvalanchePicture::add(const hashjit_diffusion& count, std::span<const uint32_t> flips) {
  std::vector<uint8_t> shades(flips.size());
  std::ranges::transform(flips, shades.begin(), [&](uint32_t cell) {
    return shade(bias_of(cell, count.samples), count.bias_limit);
  });
  const size_t cells_a_row = one_difference_ ? 1 : count.output_bits;
  for (size_t at = 0; at < shades.size(); at += cells_a_row)
    shades_by_count_.push_back(std::ranges::max(std::span(shades).subspan(at, cells_a_row)));
  if (counts_.empty() || count.looks_random == 0) {
    shown_ = counts_.size();
    shades_by_cell_ = std::move(shades);
  }
  counts_.push_back(count);
}

std::string AvalanchePicture::svg(const std::string& title) const {
  const hashjit_diffusion& shown = counts_[shown_];
  const unsigned first = counts_.front().rounds;
  const auto columns = static_cast<unsigned>(counts_.size());
  const unsigned step = round_step(columns);
  const Scale output_bits = bit_scale(0, shown.output_bits);
  const double highest_mean = std::ranges::max(counts_, {}, &hashjit_diffusion::mean).mean;
  const Panel mean{70, 115, first, columns, {0, std::max(0.56, highest_mean), {0, 0.1, 0.2, 0.3, 0.4, 0.5}}};
  const Panel worst{600, 115, first, columns, bias_scale(shown)};
  const Panel by_count{70, 450, first, columns,
                       one_difference_ ? output_bits : bit_scale(first_input_bit_, shown.input_bits)};
  const Panel by_cell{600, 450, first_input_bit_, shown.input_bits, output_bits};

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='1070' height='800' viewBox='0 0 1070 800' "
      "font-family='sans-serif' font-size='12' fill='#222'>\n<rect width='1070' height='800' "
      "fill='white'/>\n";
  svg += text(28, 32, "Avalanche of " + spec::printable(title, 61), "font-size='19' font-weight='bold'");
  svg += text(28, 56, fmt::to_string(fmt::join(findings(counts_), " ")), "font-size='14'");
  svg += text(
      28, 76,
      fmt::format("{} samples, seed {}. More samples may find more, and passing is no proof of security.",
                  fmt::group_digits(shown.samples), seed_),
      "fill='#555'");

  svg += mean.level(0.5, "a half") + mean.curve(counts_, &hashjit_diffusion::mean);
  svg += mean.frame("Mean share of output bits that flip", "rounds", step, "share");
  svg +=
      worst.level(shown.bias_limit, "limit of chance") + worst.curve(counts_, &hashjit_diffusion::worst_bias);
  svg += worst.frame("Worst bias of any output bit", "rounds", step, "bias (log scale)");
  svg += by_count.heat_map(shades_by_count_);
  svg += one_difference_ ? by_count.frame("Bias of each output bit", "rounds", step, "output bit")
                         : by_count.frame("Worst bias of each input bit", "rounds", step, "input bit");
  const bool biased = shown.looks_random == 0;
  svg += by_cell.heat_map(shades_by_cell_);
  if (!one_difference_) svg += by_cell.rings(shades_by_cell_);
  svg += by_cell.frame(
      fmt::format("Every bias at {} rounds{}", shown.rounds, biased ? ", the last biased count" : ""),
      one_difference_ ? "the given difference" : "input bit", bit_step(shown.input_bits), "output bit");
  if (biased) svg += mean.mark(shown.rounds) + worst.mark(shown.rounds);
  return svg + legend(345, 758, shown.bias_limit) + "</svg>\n";
}

}  // namespace hashjit::engine
