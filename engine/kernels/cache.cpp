// The cache is a short list in order of use, since comparing a few dozen keys costs little beside compiling
// one kernel.
#include "engine/kernels/cache.hpp"

#include "runtime/lasting.hpp"
#include "runtime/recent_list.hpp"

namespace hashjit::engine {
namespace {

constinit runtime::Lasting<runtime::RecentList<Ladder, cached_ladders>> recent_ladders;

struct ParsedText {
  spec::Spec spec;
  std::string text;
};

constinit runtime::Lasting<runtime::RecentList<ParsedText, cached_specs>> parsed_texts;

}  // namespace

spec::Spec find_spec(std::string_view text) {
  const auto parse = [&] {
    return std::make_shared<const ParsedText>(ParsedText{spec::parse(text), std::string(text)});
  };
  return parsed_texts.value.find_or_make([&](const ParsedText& entry) { return entry.text == text; }, parse)
      ->spec;
}

std::shared_ptr<const Ladder> find_ladder(const KernelKey& key) {
  return recent_ladders.value.find_or_make([&](const Ladder& ladder) { return ladder.key() == key; },
                                           [&] { return std::make_shared<const Ladder>(key, find_ladder); });
}

}  // namespace hashjit::engine
