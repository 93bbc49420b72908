// The file that a prover writes, locked against other provers, and unchanged until the first `append`.
#pragma once

#include <cstdint>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/descriptor.hpp"
#include "engine/uses/proofs/verifier.hpp"

namespace hashjit::cli {

[[noreturn]] void refuse_changed_file(const Descriptor& file);

class ProofFile {
 public:
  // A file that exists is opened and locked at once. A new one is made by the first `append`.
  ProofFile(std::string path, bool exists);

  // Checks the form and the spec of a file that exists, and any `start`. Gives nothing if the file was cut
  // short inside the header that `start` has, and the proof must begin again.
  std::optional<engine::Verdict> resume(const engine::Hasher& hasher, const std::optional<Bytes>& start,
                                        std::vector<engine::LoneSegment>& last);

  [[nodiscard]] bool ends_in_zeros() const { return size_ > ending_.offset + ending_.tail.size(); }

  // Takes whole lines. If they can't all be written, no part of a line is left in the file.
  void append(std::string_view lines);

  // Puts back the text that `resume` found.
  void restore();

  // Null until the file exists.
  Descriptor* descriptor() { return file_ ? &*file_ : nullptr; }

 private:
  struct Ending {
    uint64_t offset = 0;  // of the first byte after the lines to keep
    std::string tail;     // what follows them: `end`, a line that was cut short, or comments
  };

  void open(Opening opening);
  void create();
  bool is_cut_in_header(const engine::Hasher& hasher, const std::optional<Bytes>& start, uint64_t size);
  uint64_t make_room();
  void put_back(const Ending& ending);

  std::string path_;
  std::optional<Descriptor> file_;
  Ending ending_, first_ending_;
  uint64_t size_ = 0;  // of the file as we left it
  bool crlf_ = false;
};

}  // namespace hashjit::cli
