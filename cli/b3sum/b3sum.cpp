// The command through a link named b3sum.
#include "cli/b3sum/b3sum.hpp"

#include <fmt/format.h>

#include <cstring>

#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

SizedHash blake3_for(const B3sumArguments& options) {
  ArgumentSources sources;
  if (options.keyed) sources.key_files = {{"key", "-"}};
  if (options.context) sources.texts = {{"context", *options.context}};
  Algorithm blake3({.spec = "blake3", .backend = {}}, 0, HashArguments(sources));
  return {blake3.with_size(blake3.size()).hash, options.length, options.seek};
}

}  // namespace

std::string os_error(int error) { return fmt::format("{} (os error {})", std::strerror(error), error); }

int run_b3sum(int argc, char** argv) {
  using Request = SumArguments::Request;
  Console console("b3sum");
  try {
    const B3sumArguments options = read_b3sum_arguments(argc, argv);
    if (options.request != Request::work) {
      console.print(options.request == Request::help ? b3sum_help()
                                                     : "b3sum (hashjit) " + hashjit::version() + "\n");
      return console.finish(true);
    }
    return console.finish(
        (options.check ? check_b3sums : print_b3sums)(blake3_for(options), options, console));
  } catch (const BadUsage& error) {
    console.complain(
        fmt::format("{}\nTry 'b3sum --help' for more information.", spec::for_terminal(error.what())));
  } catch (const std::exception& error) {
    console.complain(spec::for_terminal(error.what(), "\n"));
  }
  return exit_check_failed;  // b3sum has one status for every failure.
}

}  // namespace hashjit::cli
