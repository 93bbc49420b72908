// A short list in order of use: comparing 64 keys costs little beside compiling one kernel.
#include "engine/cache.hpp"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <vector>

namespace hashjit::engine {
namespace {

constinit std::mutex engine_mutex;

void lock() { engine_mutex.lock(); }
void unlock() { engine_mutex.unlock(); }

[[maybe_unused]] const int fork_handlers = pthread_atfork(lock, unlock, unlock);

}  // namespace

EngineLock::EngineLock() { lock(); }
EngineLock::~EngineLock() { unlock(); }

std::shared_ptr<const Ladder> find_ladder(Ladder::Key key, const EngineLock& /*held*/) {
  // Never freed: other threads may still hash while the process exits.
  static auto& recent = *new std::vector<std::shared_ptr<const Ladder>>;
  auto found = std::ranges::find_if(recent, [&](const auto& ladder) { return ladder->key() == key; });
  if (found == recent.end()) {
    auto ladder = std::make_shared<const Ladder>(std::move(key));
    if (recent.size() == cached_ladders) recent.pop_back();
    found = recent.insert(recent.end(), std::move(ladder));
  }
  std::rotate(recent.begin(), found, found + 1);
  return recent.front();
}

spec::Spec parse_spec(std::string_view text) {
  const EngineLock lock;
  return spec::parse(text);
}

}  // namespace hashjit::engine
