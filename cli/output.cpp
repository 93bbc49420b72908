// Writes standard output, and lets no failure pass.
#include "cli/output.hpp"

#include <cstdio>
#include <system_error>

#include "runtime/command/process.hpp"
#include "spec/unicode.hpp"

namespace hashjit::cli {

void print(std::string_view bytes, bool flush) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
  if (flush) std::fflush(stdout);
  if (std::ferror(stdout) != 0)
    throw std::system_error(runtime::output_error(), std::generic_category(), "write error");
}

void say(std::string_view notice) {
  std::fputs(("hashjit: " + spec::for_terminal(notice, "\n") + "\n").c_str(), stderr);
}

}  // namespace hashjit::cli
