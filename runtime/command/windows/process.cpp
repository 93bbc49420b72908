// The standard streams and the console. command.manifest makes the arguments UTF-8.
#include "runtime/command/process.hpp"

#include <fcntl.h>
#include <io.h>

#include <cerrno>
#include <cstdlib>

#include "runtime/command/windows/win32.hpp"

// No shell of Windows expands wildcards, so this asks mingw's start-up code to.
extern "C" {
int _dowildcard = -1;
}

namespace hashjit::runtime {
namespace {

UINT first_code_page = 0;

// The console outlives the command.
void restore_code_page() { SetConsoleOutputCP(first_code_page); }

BOOL WINAPI restore_and_pass_on(DWORD /*event*/) {
  restore_code_page();
  return FALSE;
}

}  // namespace

void prepare_standard_streams() {
  for (FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  first_code_page = GetConsoleOutputCP();
  if (first_code_page == CP_UTF8 || (!is_terminal(stdout) && !is_terminal(stderr))) return;
  std::atexit(restore_code_page);
  SetConsoleCtrlHandler(restore_and_pass_on, TRUE);
  SetConsoleOutputCP(CP_UTF8);
}

std::string command_name(std::string_view first_argument) {
  std::string name(first_argument.substr(first_argument.find_last_of("/\\:") + 1));
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  if (name.ends_with(".exe")) name.resize(name.rfind('.'));
  return name;
}

std::filesystem::path command_path() {
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), path.size()));
  return path;
}

uint64_t process_id() { return GetCurrentProcessId(); }

// The C library says EINVAL for a closed pipe.
int output_error() { return GetFileType(native(handle_of(stdout))) == FILE_TYPE_PIPE ? EPIPE : errno; }

// Windows ends no process for a closed pipe.
void survive_closed_pipes() {}

// A pipe's size is fixed when it is made.
void widen_output_pipe(int /*bytes*/) {}

// _isatty would take NUL for a terminal.
bool is_terminal(FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(native(handle_of(stream)), &mode);
}

bool is_in_background() { return false; }

// A console takes escape sequences only in a mode that would have to be put back.
void redraw_line(const std::string& text) {
  std::fputs(("\r" + text).c_str(), stderr);
  const HANDLE console = native(handle_of(stderr));
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(console, &screen)) return;
  const COORD cursor = screen.dwCursorPosition;
  DWORD wiped = 0;
  FillConsoleOutputCharacterW(console, L' ', screen.dwSize.X - cursor.X, cursor, &wiped);
}

}  // namespace hashjit::runtime
