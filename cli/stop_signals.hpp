// Turns Ctrl-C, and every other signal that asks the process to end, into a request to stop, so that work can
// be saved first.
#pragma once

#include <string_view>

namespace hashjit::cli {

// From this call on, a closed pipe and a limit on file sizes also make a write fail, as a full disk does.
void catch_stop_signals();
bool stop_requested();

// Prints a line on standard error, and doesn't throw where the terminal has hung up.
void say(std::string_view notice);

// Ends the process by the first signal that was caught, if any, so that a shell knows to stop its script.
void die_of_any_stop_signal();

}  // namespace hashjit::cli
