// After every system call here, the file is a proof's whole lines and then at most part of one more. So a
// prover may be killed at any moment, and no checkpoint is ever written twice.
#include "cli/vdf/proof_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cli/text.hpp"
#include "cli/vdf/vdf.hpp"
#include "engine/api/status.hpp"
#include "engine/uses/proof_text.hpp"

namespace hashjit::cli {

ProofFile::ProofFile(std::string path) : path_(std::move(path)) {
  if (path_ == "-") throw std::invalid_argument("--output and --resume need a file's name, not -");
  // A limit on file sizes then gives an error, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

void ProofFile::open(int flags) {
  file_.emplace(path_, flags);
  if (!file_->is_regular()) throw std::invalid_argument(file_->name() + " is not a regular file");
  if (!file_->try_lock()) throw std::invalid_argument(file_->name() + " is being written by another prover");
}

void ProofFile::create() {
  try {
    open(O_WRONLY | O_CREAT | O_EXCL);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::file_exists) throw;
    throw std::invalid_argument(quoted_name(path_) +
                                " exists, and --output never overwrites; --resume goes on from it");
  }
}

std::optional<ProofClaim> ProofFile::resume(const Hash& hash, const std::optional<Bytes>& start) {
  open(O_RDWR);
  const Bytes header_start = start.value_or(Bytes(hash.digest_size()));
  const std::string header = engine::proof_header(engine::hasher_of(hash.handle()), header_start.data());
  if (const std::string text = file_->read_at(0, header.size()); text.size() < header.size()) {
    const size_t known = start ? header.size() : header.rfind(' ') + 1;
    if (header.starts_with(text.substr(0, known))) {
      if (!start)
        throw std::invalid_argument(file_->name() +
                                    " was cut short in its header; give --start to begin it again");
      tail_ = text;
      return std::nullopt;
    }
  }

  ProofClaim claim;
  try {
    claim = hash.scan_proof([&](std::span<char> buffer) { return file_->read(buffer); });
  } catch (const Error& error) {
    refuse_proof(file_->name(), error);
  }
  if (start && !std::ranges::equal(*start, claim.start))
    throw std::invalid_argument(file_->name() + " starts at " + claim.start.hex() + ", not at --start");
  size_ = claim.resume_at;
  tail_ = file_->read_at(size_, file_->size() - size_);
  crlf_ = file_->read_at(size_ - 2, 2) == "\r\n";
  return claim;
}

// Takes the tail away. If it holds comments, they stay, and an `end` before them becomes a blank line.
void ProofFile::make_room() {
  const size_t comment = tail_.find('#');
  if (comment == std::string::npos) return file_->truncate(size_);
  if (!tail_.ends_with('\n')) tail_ += crlf_ && !tail_.ends_with('\r') ? "\r\n" : "\n";
  file_->write_at(size_ + comment, std::string_view(tail_).substr(comment));
  if (const size_t end = tail_.find_first_of("eE"); end < comment) file_->write_at(size_ + end, "   ");
}

void ProofFile::append(std::string_view lines) {
  if (!file_) create();
  std::string text;
  for (const char letter : lines) {
    if (letter == '\n' && crlf_) text += '\r';
    text += letter;
  }
  uint64_t offset = size_;
  try {
    // The part of a header needs no room made, since the whole header writes the same bytes over it.
    if (!tail_.empty() && size_ != 0) {
      make_room();
      offset = file_->size();
    }
    file_->write_at(offset, text);
  } catch (const std::system_error&) {
    // Putting the tail back keeps a finished proof finished.
    file_->truncate(std::min<uint64_t>(file_->size(), size_ + tail_.size()));
    file_->write_at(size_, tail_);
    throw;
  }
  size_ = offset + text.size();
  tail_.clear();
}

void ProofFile::sync() {
  if (file_) file_->sync();
}

}  // namespace hashjit::cli
