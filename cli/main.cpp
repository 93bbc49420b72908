// Starts the command, and turns what goes wrong into a message and an exit status.

#include <cstdio>
#include <hashjit/hashjit.hpp>
#include <string>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "runtime/command/process.hpp"
#include "spec/unicode.hpp"

namespace {

using namespace hashjit::cli;
namespace runtime = hashjit::runtime;

int complain(const std::string& program, const char* cause, int status) {
  std::fputs((program + ": " + hashjit::spec::for_terminal(cause, "\n") + "\n").c_str(), stderr);
  return status;
}

// Through a link named sha256sum, md5sum or the like, the command is that program.
std::string coreutils_spec(std::string_view name) {
  for (std::string spec : {"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}) {
    if (name == spec + "sum") return spec;
  }
  return name == "b2sum" ? "blake2b" : "";
}

}  // namespace

int main(int argc, char** argv) {
  runtime::prepare_standard_streams();
  std::string program = "hashjit";
  try {
    HashOptions hash;
    const std::string name = runtime::command_name(argv[0]);
    if (const std::string spec = coreutils_spec(name); !spec.empty()) {
      program = name;
      hash.spec = spec;
      return run_sum(program, hash, argc, argv);
    }
    if (name == "b3sum") {
      program = name;
      return run_b3sum(argc, argv);
    }
    if (argc > 1 && std::string_view(argv[1]) == "sum") {
      program += " sum";
      return run_sum(program, hash, argc - 1, argv + 1);
    }
    const int status = run_command(argc, argv);
    print("", true);
    return status;
  } catch (const hashjit::Error& error) {
    return complain(program, error.what(),
                    error.status() == HASHJIT_CHECK_FAILED ? exit_check_failed : exit_unusable);
  } catch (const std::bad_alloc&) {
    return complain(program, "out of memory", exit_unusable);
  } catch (const std::exception& error) {
    return complain(program, error.what(), exit_unusable);
  }
}
