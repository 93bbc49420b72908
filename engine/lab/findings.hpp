// What an avalanche sweep found, in the words that the command and the picture share.
#pragma once

#include <hashjit/lab.h>

#include <span>
#include <string>
#include <vector>

namespace hashjit::engine {

// Gives a sentence each for the counts with a bias and those without. The counts are in order, with no gap.
std::vector<std::string> findings(std::span<const hashjit_diffusion> counts);

// Cuts a spec's text, which may list many constants, to fit a heading.
std::string short_title(const std::string& title);

}  // namespace hashjit::engine
