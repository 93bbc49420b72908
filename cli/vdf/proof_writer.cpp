// Short segments share a write, and another thread waits for the disk, so that neither holds up the chain.
#include "cli/vdf/proof_writer.hpp"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <functional>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "cli/output.hpp"
#include "runtime/command/process.hpp"

namespace hashjit::cli {
namespace {

constexpr double seconds_between_flushes = 0.05, seconds_between_syncs = 1;
constexpr size_t file_batch_size = 1 << 16;

[[noreturn]] void save_replaced_proof(const Descriptor& file) {
  const std::string cause = file.name() + " was replaced or deleted during proving";
  std::optional<Descriptor> copy;
  try {
    copy.emplace(fmt::format("{}.saved-{}", file.path(), runtime::process_id()), Opening::create);
    constexpr size_t piece = 1 << 20;
    for (uint64_t at = 0; at < file.size(); at += piece) copy->write_at(at, file.read_at(at, piece));
    copy->sync();
  } catch (const std::system_error& error) {
    throw std::runtime_error(cause + ", and no copy could be saved: " + error.what());
  }
  throw std::runtime_error(cause + "; the whole proof is saved as " + copy->name());
}

}  // namespace

ProofWriter::ProofWriter(ProofFile* file, Meter& meter, uint64_t iterations_before)
    : file_(file), meter_(meter), iterations_(iterations_before) {
  if (file != nullptr) return;
  // The file is opened again, since a lock on the shell's descriptor would outlive this process.
  try {
    const std::string path = runtime::path_of(runtime::handle_of(stdout));
    const std::optional<FileStatus> status = runtime::status_of(path);
    if (status && status->kind == FileKind::regular) redirected_.emplace(path).try_lock();
    if (redirected_) remembered_ = redirected_->size();
  } catch (const std::system_error&) {
    redirected_.reset();  // A file that we can't read is only written to.
  }
}

Descriptor* ProofWriter::disk_file() {
  if (file_ != nullptr) return file_->descriptor();
  return redirected_ ? &*redirected_ : nullptr;
}

void ProofWriter::write(std::string_view lines) {
  uint64_t count = 0;
  const auto [space, error] = std::from_chars(lines.data(), lines.data() + lines.size(), count);
  if (error == std::errc()) {
    iterations_ += count;
    last_checkpoint_.assign(space + 1, &lines.back());
  }
  // A pipe takes up to so many bytes whole or not at all.
  if (pending_.size() + lines.size() >
      (disk_file() != nullptr ? file_batch_size : runtime::atomic_write_size))
    flush();
  pending_ += lines;
  // A new file is made at once, so that one that can't be made is refused before any work.
  if (file_ != nullptr && file_->descriptor() == nullptr) flush();
}

void ProofWriter::flush() {
  if (pending_.empty()) return;
  if (file_ != nullptr) {
    file_->append(std::exchange(pending_, {}));
  } else {
    // Other programs may add to standard output, but only a rewrite makes it shorter.
    if (redirected_ && redirected_->size() < remembered_) refuse_changed_file(*redirected_);
    meter_.make_room();
    print(std::exchange(pending_, {}), true);
  }
  unsynced_ = true;
  if (disk_file() != nullptr) remember_new_text();
}

void ProofWriter::remember_new_text() {
  for (const uint64_t size = disk_file()->size(); remembered_ < size;) {
    const std::string text = disk_file()->read_at(remembered_, file_batch_size);
    if (text.empty()) refuse_changed_file(*disk_file());
    pieces_.push_back({remembered_, text.size(), std::hash<std::string>()(text)});
    remembered_ += text.size();
  }
}

void ProofWriter::require_unchanged(const Piece& piece) {
  if (std::hash<std::string>()(disk_file()->read_at(piece.offset, piece.size)) != piece.fingerprint)
    refuse_changed_file(*disk_file());
}

bool ProofWriter::keep_up() {
  if (since_flush_.seconds() < seconds_between_flushes) return true;
  since_flush_ = {};
  if (!pending_.empty() && !pieces_.empty()) require_unchanged(pieces_.back());
  flush();
  if (disk_file() == nullptr) return true;
  if (unsynced_ && since_sync_.seconds() >= seconds_between_syncs) sync_in_background();
  return !disk_file()->was_replaced();
}

void ProofWriter::sync_in_background() {
  if (sync_.valid()) {
    if (sync_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return;
    sync_.get();
  }
  since_sync_ = {};
  unsynced_ = false;
  // Where no thread can be had, the sync is deferred until the next one is due.
  sync_ = std::async(std::launch::async | std::launch::deferred, &Descriptor::sync, disk_file());
}

void ProofWriter::finish() {
  for (const Piece& piece : pieces_) require_unchanged(piece);
  flush();
  if (disk_file() == nullptr) return;
  // A short run to standard output doesn't wait for the disk.
  const bool syncs = file_ != nullptr || sync_.valid();
  if (sync_.valid()) sync_.get();
  if (syncs) disk_file()->sync();
  if (disk_file()->was_replaced()) save_replaced_proof(*disk_file());
}

}  // namespace hashjit::cli
