// `through_pipe COMMAND [--stay-open]` passes its input to a command through a pipe of Windows' own, which
// wine's inherited pipes aren't. An empty write comes first. The pipe may stay open until the command ends.
#include <windows.h>

#include <array>

int main(int argc, char** argv) {
  HANDLE theirs = nullptr, ours = nullptr;
  CreatePipe(&theirs, &ours, nullptr, 0);
  SetHandleInformation(theirs, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOA start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = theirs;
  start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
  start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
  PROCESS_INFORMATION child{};
  if (!CreateProcessA(nullptr, argv[1], nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &child))
    return 127;

  // Only a read that is already waiting sees the empty write.
  Sleep(500);
  std::array<char, 4096> buffer{};
  DWORD size = 0;
  do {
    WriteFile(ours, buffer.data(), size, &size, nullptr);
  } while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), buffer.data(), buffer.size(), &size, nullptr) &&
           size != 0);
  if (argc == 2) CloseHandle(ours);
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(child.hProcess, &status);
  return static_cast<int>(status);
}
