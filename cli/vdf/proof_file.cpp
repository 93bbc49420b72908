// After every system call here, the file is a proof's whole lines and then at most part of one more. So a
// prover may be killed at any moment, and no checkpoint is ever written twice.
#include "cli/vdf/proof_file.hpp"

#include <algorithm>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cli/text.hpp"
#include "cli/vdf/vdf.hpp"
#include "engine/uses/proofs/text.hpp"

namespace hashjit::cli {

void refuse_changed_file(const Descriptor& file) {
  throw std::runtime_error(file.name() + " was changed by another program during proving");
}

ProofFile::ProofFile(std::string path, bool exists) : path_(std::move(path)) {
  if (path_ == "-") throw std::invalid_argument("--output and --resume need a file's name, not -");
  if (exists) open(Opening::update);
}

void ProofFile::open(Opening opening) {
  file_.emplace(path_, opening);
  if (!file_->is_regular()) throw std::invalid_argument(file_->name() + " is not a regular file");
  if (!file_->try_lock()) throw std::invalid_argument(file_->name() + " is being written by another prover");
  size_ = file_->size();
}

void ProofFile::create() {
  try {
    open(Opening::create);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::file_exists) throw;
    throw std::invalid_argument(quoted_name(path_) +
                                " exists, and --output never overwrites; --resume goes on from it");
  }
}

bool ProofFile::is_cut_in_header(const engine::Hasher& hasher, const std::optional<Bytes>& start,
                                 uint64_t size) {
  const std::string header =
      engine::proof_header(hasher, start.value_or(Bytes(hasher.spec().digest_size())).data());
  std::string text = file_->read_at(0, std::min<uint64_t>(size, 2 * header.size()));
  if (text.size() < size) return false;
  crlf_ = std::erase(text, '\r') != 0;
  const size_t known = start ? header.size() : header.rfind(' ') + 1;
  return text.size() < header.size() && header.starts_with(text.substr(0, known));
}

std::optional<engine::Verdict> ProofFile::resume(const engine::Hasher& hasher,
                                                 const std::optional<Bytes>& start,
                                                 std::vector<engine::LoneSegment>& last) {
  const uint64_t size = file_->size_before_zeros();
  if (is_cut_in_header(hasher, start, size)) {
    if (!start)
      throw std::invalid_argument(file_->name() +
                                  " was cut short in its header; give --start to begin it again");
    ending_.tail = file_->read_at(0, size);
    return std::nullopt;
  }

  engine::Verdict claim;
  uint64_t unread = size;
  const auto read = [&](std::span<char> buffer) {
    const size_t count = file_->read(buffer.first(std::min<uint64_t>(buffer.size(), unread)));
    unread -= count;
    return count;
  };
  try {
    claim = engine::scan_text(hasher, read, true, {.max_iterations = UINT64_MAX}, &last);
  } catch (const std::invalid_argument& error) {
    refuse_proof(file_->name(), error);
  }
  if (start && !std::equal(start->begin(), start->end(), claim.start.begin())) {
    throw std::invalid_argument(file_->name() + " starts at " + to_hex({claim.start.data(), start->size()}) +
                                ", not at --start");
  }
  first_ending_ = ending_ = {claim.resume_at, file_->read_at(claim.resume_at, size - claim.resume_at)};
  crlf_ = file_->read_at(claim.resume_at - 2, 2) == "\r\n";
  return claim;
}

// Takes the tail and any zero bytes away, and says where new lines go. Comments in the tail stay, and an
// `end` before them becomes a blank line. Part of a header stays too, since the whole one writes the same
// over it.
uint64_t ProofFile::make_room() {
  const auto& [offset, tail] = ending_;
  if (size_ == offset) return offset;
  const size_t comment = tail.find('#');
  if (offset == 0 || comment == std::string::npos) {
    file_->truncate(offset == 0 ? tail.size() : offset);
    return offset;
  }
  file_->truncate(offset + tail.size());
  if (!tail.ends_with('\n'))
    file_->write_at(offset + tail.size(), crlf_ && !tail.ends_with('\r') ? "\r\n" : "\n");
  if (const size_t end = tail.find_first_of("eE"); end < comment) file_->write_at(offset + end, "   ");
  return file_->size();
}

void ProofFile::put_back(const Ending& ending) {
  file_->truncate(std::min<uint64_t>(file_->size(), ending.offset + ending.tail.size()));
  file_->write_at(ending.offset, ending.tail);
}

void ProofFile::append(std::string_view lines) {
  if (!file_) create();
  if (file_->size() != size_) refuse_changed_file(*file_);
  std::string text;
  for (const char letter : lines) {
    if (letter == '\n' && crlf_) text += '\r';
    text += letter;
  }
  uint64_t offset = UINT64_MAX;
  try {
    offset = make_room();
    file_->write_at(offset, text);
  } catch (const std::system_error&) {
    // The lines that fitted stay. Where none did, putting the tail back keeps a finished proof finished.
    const uint64_t size = file_->size();
    const size_t whole = text.substr(0, size - std::min(size, offset)).rfind('\n') + 1;
    put_back(whole != 0 ? Ending{offset + whole, ""} : ending_);
    throw;
  }
  size_ = offset + text.size();
  ending_ = {size_, ""};
}

void ProofFile::restore() {
  if (ending_.offset != first_ending_.offset) put_back(first_ending_);
}

}  // namespace hashjit::cli
