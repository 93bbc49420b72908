// Turns Ctrl-C, and every other signal that asks the process to end, into a request to stop, so that work can
// be saved first.
#pragma once

namespace hashjit::runtime {

// From this call on, a closed pipe and a limit on file sizes also make a write fail, as a full disk does.
void catch_stop_signals();
bool stop_requested();

// Ends the process by the first signal that was caught, if any, so that a shell knows to stop its script.
void die_of_any_stop_signal();

}  // namespace hashjit::runtime
