// The standard streams and the terminal.
#include "runtime/command/process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace hashjit::runtime {

// No file that we open may take the number of a closed stream.
void prepare_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

std::string command_name(std::string_view first_argument) {
  return std::string(first_argument.substr(first_argument.rfind('/') + 1));
}

uint64_t process_id() { return getpid(); }

int output_error() { return errno; }

void survive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

bool is_terminal(FILE* stream) { return isatty(fileno(stream)) != 0; }

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

void redraw_line(const std::string& text) { std::fputs(("\r" + text + "\x1b[K").c_str(), stderr); }

}  // namespace hashjit::runtime
