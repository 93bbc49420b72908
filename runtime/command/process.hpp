// The command's own process: its name, its standard streams and its terminal.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace hashjit::runtime {

// To be called first. The standard streams then carry bytes unchanged, and a closed one goes on failing.
void prepare_standard_streams();

// The name by which the command was called, from argv[0].
std::string command_name(std::string_view first_argument);
// Empty if unknown.
std::filesystem::path command_path();
uint64_t process_id();

// The errno value for the write to `stdout` that has just failed.
int output_error();
// A write to a pipe with no reader fails with EPIPE from now on, and doesn't end the process.
void survive_closed_pipes();
// Lets standard output hold so many bytes, if it is a pipe and the system allows.
void widen_output_pipe(int bytes);

bool is_terminal(FILE* stream);
// Whether standard error's terminal belongs to another job for now.
bool is_in_background();
// Replaces the line that the cursor is in, on standard error's terminal.
void redraw_line(const std::string& text);

}  // namespace hashjit::runtime
