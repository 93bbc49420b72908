// Notes which signal came.
#include "cli/vdf/stop_signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <initializer_list>

namespace hashjit::cli {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

void catch_stop_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // The user has asked for that, as with nohup.
    // There is no SA_RESTART, so a signal also ends a write to a pipe that nobody reads.
    action.sa_handler = [](int caught) { caught_signal = caught; };
    sigaction(number, &action, nullptr);
  }
}

bool stop_requested() { return caught_signal != 0; }

void die_of_stop_signal() {
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
  std::_Exit(128 + caught_signal);  // A container's first process outlives its own signals.
}

}  // namespace hashjit::cli
