// A small cache that the whole process shares.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

#include "runtime/locks.hpp"

namespace hashjit::runtime {

// Keeps the entries that were last asked for. Only the list is touched under the process's lock: entries are
// made and destroyed outside it.
template <class Entry, size_t size>
class RecentList {
 public:
  using Shared = std::shared_ptr<const Entry>;

  // Gives the entry that `is_wanted` accepts. Where there is none, `make` gives one, and the oldest goes.
  template <class IsWanted, class Make>
  Shared find_or_make(const IsWanted& is_wanted, const Make& make) {
    Shared spare;
    if (Shared found = bring_to_front(is_wanted, spare)) return found;
    spare = make();
    return bring_to_front(is_wanted, spare);
  }

 private:
  // Where no entry is wanted, `spare` trades places with the oldest. Another thread may have been first.
  template <class IsWanted>
  Shared bring_to_front(const IsWanted& is_wanted, Shared& spare) {
    const ProcessLock lock;
    auto* found =
        std::ranges::find_if(entries_, [&](const Shared& entry) { return entry && is_wanted(*entry); });
    if (found == entries_.end()) {
      if (!spare) return nullptr;
      (--found)->swap(spare);
    }
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front();
  }

  std::array<Shared, size> entries_;  // the newest first
};

}  // namespace hashjit::runtime
