// The file that a prover writes. It is locked against other provers, and unchanged until the first `append`.
#pragma once

#include <cstdint>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "cli/descriptor.hpp"

namespace hashjit::cli {

class ProofFile {
 public:
  explicit ProofFile(std::string path);

  // Opens a file that exists and checks its form, its spec and any `start`. It gives nothing if the file was
  // cut short inside the header that `start` has, and the proof must begin again. Without this call, `append`
  // makes a new file.
  std::optional<ProofClaim> resume(const Hash& hash, const std::optional<Bytes>& start);

  // Takes whole lines. If they can't all be written, none is left in the file.
  void append(std::string_view lines);

  // Waits until the disk has everything.
  void sync();

 private:
  void open(int flags);
  void create();
  void make_room();

  std::string path_;
  std::optional<Descriptor> file_;
  uint64_t size_ = 0;  // of the lines to keep
  std::string tail_;   // what follows them: `end`, a line that was cut short, or comments
  bool crlf_ = false;
};

}  // namespace hashjit::cli
