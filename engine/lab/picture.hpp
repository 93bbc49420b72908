// The picture of an avalanche sweep.
#pragma once

#include <hashjit/lab.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hashjit::engine {

class AvalanchePicture {
 public:
  explicit AvalanchePicture(const hashjit_sweep& sweep)
      : seed_(sweep.seed),
        first_input_bit_(sweep.first_input_bit),
        one_difference_(sweep.difference != nullptr || sweep.state_difference != nullptr) {}

  // Round counts come in order, with no gap.
  void add(const hashjit_diffusion& count, std::span<const uint32_t> flips);

  [[nodiscard]] std::string svg(const std::string& title) const;

 private:
  uint64_t seed_;
  unsigned first_input_bit_;
  bool one_difference_;
  std::vector<hashjit_diffusion> counts_;
  // A count at a time, the shade of each input bit's worst cell. For one difference, that of each output bit.
  std::vector<uint8_t> shades_by_count_;
  // Every cell's shade, an input bit at a time, at the last biased count. Without one, at the first count.
  std::vector<uint8_t> shades_by_cell_;
  size_t shown_ = 0;
};

}  // namespace hashjit::engine
