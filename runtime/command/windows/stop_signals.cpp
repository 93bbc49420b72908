// Notes Ctrl-C, Ctrl-Break and the closing of the console.
#include "runtime/command/stop_signals.hpp"

#include <windows.h>

#include <atomic>
#include <cstdlib>

namespace hashjit::runtime {
namespace {

std::atomic<bool> was_asked_to_stop = false;

// Windows calls this on a thread of its own. For any event but a key, it ends the process as soon as this
// returns, or else after a few seconds.
BOOL WINAPI note_stop_request(DWORD event) {
  was_asked_to_stop = true;
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void catch_stop_signals() { SetConsoleCtrlHandler(note_stop_request, TRUE); }

bool stop_requested() { return was_asked_to_stop; }

// The status is that of a program which doesn't catch Ctrl-C.
void die_of_any_stop_signal() {
  if (stop_requested()) std::exit(static_cast<int>(STATUS_CONTROL_C_EXIT));
}

}  // namespace hashjit::runtime
