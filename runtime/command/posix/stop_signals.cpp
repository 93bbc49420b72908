// Notes which signal came.
#include "runtime/command/stop_signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <initializer_list>

#include "runtime/command/posix/particulars.hpp"

namespace hashjit::runtime {
namespace {

std::atomic<int> caught_signal = 0;

void catch_signal(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return;  // The user has asked for something else, as with nohup.
  // There is no SA_RESTART, so a signal also ends a write to a pipe that nobody reads.
  action.sa_handler = [](int caught) {
    int none = 0;
    caught_signal.compare_exchange_strong(none, caught);
  };
  sigaction(number, &action, nullptr);
}

}  // namespace

// The signals of a crash are left alone, since no value can be trusted after one.
void catch_stop_signals() {
  for (const int number :
       {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU}) {
    catch_signal(number);
  }
  for (const int number : further_stop_signals()) catch_signal(number);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool stop_requested() { return caught_signal != 0; }

void die_of_any_stop_signal() {
  if (!stop_requested()) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
  std::_Exit(128 + caught_signal);  // A container's first process outlives its own signals.
}

}  // namespace hashjit::runtime
