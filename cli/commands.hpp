// The commands. Each adds its options to the command line, with a function that returns the exit status. A
// command throws where its input is unusable.
#pragma once

#include <string>

namespace hashjit::cli {

inline constexpr int exit_check_failed = 1;
inline constexpr int exit_unusable = 2;

// What the commands share.
struct HashOptions {
  std::string spec = "sha256";  // inline text, or a .toml or .hj file and any overrides
  std::string backend;
  unsigned lanes = 0;
  unsigned threads = 0;
  unsigned device = 0;
};

class Command;
void add_chain(const Command& program);
void add_search(const Command& program);
void add_vdf(const Command& program);
void add_bench(const Command& program);
void add_stream(const Command& program);
void add_compress(const Command& program);
void add_avalanche(const Command& program);
void add_explain(const Command& program);
void add_emit(const Command& program);
void add_audit(const Command& program);
void add_tune(const Command& program);
void add_list(const Command& program);

// Reads the command line and runs the command that it names.
int run_command(int argc, char** argv);

// `sum` reads its own arguments, by the rules of coreutils. `program` names it in messages.
int run_sum(const std::string& program, const HashOptions& hash, int argc, char** argv);

// The command as BLAKE3's own program.
int run_b3sum(int argc, char** argv);

}  // namespace hashjit::cli
