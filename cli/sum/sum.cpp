// `hashjit sum`: sha256sum, for any spec.
#include "cli/sum/sum.hpp"

#include <fmt/format.h>

#include <vector>

#include "spec/unicode.hpp"

namespace hashjit::cli {
namespace {

// The algorithm of -a comes first, and -l is for it alone. From then on, only the hashes hold the keys.
std::vector<Algorithm> algorithms_of(const SumArguments& options) {
  const HashArguments arguments(options.bound);
  std::vector<Algorithm> algorithms;
  algorithms.emplace_back(options.hash, options.size, arguments);
  for (const std::string& spec : options.also) {
    HashOptions further = options.hash;
    further.spec = spec;
    algorithms.emplace_back(further, 0, arguments);
  }
  return algorithms;
}

}  // namespace

int run_sum(const std::string& program, const HashOptions& hash, int argc, char** argv) {
  using Request = SumArguments::Request;
  Console console(program);
  try {
    const SumArguments options = read_sum_arguments(program, hash, argc, argv);
    if (options.request != Request::work) {
      console.print(options.request == Request::help ? sum_help(program, hash.spec)
                                                     : "hashjit " + hashjit::version() + "\n");
      return console.finish(true);
    }
    std::vector<Algorithm> algorithms = algorithms_of(options);
    return console.finish((options.check ? check_lists : print_sums)(algorithms, options, console));
  } catch (const BadUsage& error) {
    console.complain(fmt::format("{}\nTry '{} --help' for more information.", error.what(), program));
    return exit_check_failed;
  } catch (const BadLength& error) {
    console.complain(spec::for_terminal(error.what(), "\n"));
    return exit_check_failed;  // as in b2sum
  }
}

}  // namespace hashjit::cli
