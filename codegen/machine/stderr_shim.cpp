// Debian 12's libasmjit.a is built for executables, and its one reference that a shared library can't link is
// to `stderr`. The linker's --wrap sends that reference here.
#include <cstdio>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker chooses these names
extern "C" {
extern FILE* __real_stderr;
__attribute__((visibility("hidden"))) FILE* __wrap_stderr;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

__attribute__((constructor(101))) static void point_at_stderr() { __wrap_stderr = __real_stderr; }
