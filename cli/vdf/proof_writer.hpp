// Takes a prover's lines to its file or to standard output, and from there to the disk, by the clock.
#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/descriptor.hpp"
#include "cli/meter.hpp"
#include "cli/vdf/proof_file.hpp"
#include "runtime/timer.hpp"

namespace hashjit::cli {

class ProofWriter {
 public:
  // With no `file`, the lines go to standard output.
  ProofWriter(ProofFile* file, Meter& meter, uint64_t iterations_before);

  // Takes the header, one segment or `end`.
  void write(std::string_view lines);

  // To be called often. False means that the file was replaced, and the prover should stop.
  bool keep_up();

  // Writes the rest. If the file was replaced, saves the whole proof beside it, and throws.
  void finish();

  // The count and the checkpoint cover every line that was taken, even where writing it failed.
  [[nodiscard]] uint64_t iterations() const { return iterations_; }
  [[nodiscard]] const std::string& last_checkpoint() const { return last_checkpoint_; }

 private:
  // A part of the file as it was just after a write.
  struct Piece {
    uint64_t offset;
    size_t size, fingerprint;
  };

  Descriptor* disk_file();
  void remember_new_text();
  void require_unchanged(const Piece& piece);
  void flush();
  void sync_in_background();

  ProofFile* file_;
  std::optional<Descriptor> redirected_;  // the file behind standard output
  std::vector<Piece> pieces_;
  uint64_t remembered_ = 0;  // the offset after the last piece
  Meter& meter_;
  std::string pending_, last_checkpoint_;
  uint64_t iterations_;
  runtime::Timer since_flush_, since_sync_;
  bool unsynced_ = false;
  std::future<void> sync_;
};

}  // namespace hashjit::cli
