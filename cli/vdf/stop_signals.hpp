// Turns Ctrl-C, SIGTERM and SIGHUP into a request to stop, so that work can be saved first.
#pragma once

namespace hashjit::cli {

void catch_stop_signals();
bool stop_requested();

// Ends the process by the signal that was caught. That is how a shell knows to stop its script too.
[[noreturn]] void die_of_stop_signal();

}  // namespace hashjit::cli
