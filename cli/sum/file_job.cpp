#include "cli/sum/file_job.hpp"

#include <algorithm>
#include <system_error>

#include "cli/input.hpp"
#include "cli/sum/read_ahead.hpp"
#include "engine/run/call.hpp"
#include "engine/uses/status.hpp"

namespace hashjit::cli {
namespace {

// A file that repays a kernel gets it from the first byte on.
void announce(const Hash& hash, uint64_t size) {
  const engine::Hasher& hasher = engine::hasher_of(hash.handle());
  hasher.ladder(engine::Hasher::Use::blocks).foresee(engine::blocks_in(hasher, static_cast<double>(size)));
}

// Compiling again would need the keys, which have been wiped.
Hash on_threads(const Hash& hash, unsigned threads) {
  const engine::Hasher& hasher = engine::hasher_of(hash.handle());
  engine::Settings settings = hasher.settings();
  settings.threads = {threads, runtime::cpu_quota()};
  return Hash(new hashjit_hash{
      hasher.binding() ? std::make_shared<const engine::Hasher>(hasher, settings, hasher.binding())
                       : std::make_shared<const engine::Hasher>(hasher.spec(), settings)});
}

// Hashes a long message of a tree. One thread reads ahead, and the others share what it has read.
Stream spread_over_threads(const Hash& hash, const HashOptions& options, Descriptor& input,
                           const std::function<void(uint64_t)>& advance) {
  constexpr unsigned most_threads = 16;  // One reader can't feed more.
  const unsigned threads = std::min(thread_count(options) - 1, most_threads);
  Stream stream = on_threads(hash, options.threads != 0 ? threads : 0).stream();

  const size_t size = size_t{std::max(threads, 4U)} << 20;
  for (ReadAhead pieces(input, size);;) {
    const std::span<const char> piece = pieces.next();
    stream.update(piece);
    advance(piece.size());
    if (piece.size() < size) return stream;
  }
}

}  // namespace

bool is_standard_output(const FileStatus& status) {
  static const std::optional<FileStatus> output = runtime::status_of(runtime::handle_of(stdout));
  return output && output->is_same_file(status);
}

std::unique_ptr<Descriptor> open_job(const FileJob& job) {
  if (!job.walked) return std::make_unique<Descriptor>(job.name);
  auto file = std::make_unique<Descriptor>(job.name, Opening::read_listed);
  const FileStatus status = file->status();
  if (status.kind != FileKind::regular || is_standard_output(status)) return nullptr;
  return file;
}

std::vector<Stream> start_streams(const FileJob& job) {
  std::vector<Stream> streams;
  for (const SizedHash* sized : job.hashes) streams.push_back(sized->hash.stream());
  return streams;
}

FileDigests finish_streams(const FileJob& job, std::span<Stream> streams) {
  FileDigests file;
  for (size_t i = 0; i < streams.size(); ++i) file.digests.push_back(job.hashes[i]->finish(streams[i]));
  return file;
}

std::vector<Stream> absorb_alone(const HashOptions& options, const FileJob& job, const FileReport& report) {
  // Threads and their buffers take as long to set up as one thread takes for 50 MiB, and save about half.
  constexpr uint64_t repays_threads = uint64_t{128} << 20;
  constexpr uint64_t long_message = uint64_t{16} << 20;
  const std::unique_ptr<Descriptor> input = open_job(job);
  if (!input) return {};
  const FileStatus status = input->status();
  const bool is_regular = status.kind == FileKind::regular;
  for (const SizedHash* sized : job.hashes) announce(sized->hash, status.size);
  // The terminal belongs to whoever types or pipes the input, who may show progress there too.
  const bool shown = job.name != "-" || is_regular;
  const auto advance = [&](uint64_t size) {
    if (shown) report.advance(size);
  };
  const bool has_tree = std::ranges::any_of(job.hashes, [](const SizedHash* sized) {
    return spec_of(sized->hash).mode().kind() == spec::Mode::Kind::blake3_tree;
  });
  // A pipe is slower than one thread's hashing.
  const bool is_long = status.kind == FileKind::disk ||
                       (is_regular && status.size >= (options.threads != 0 ? long_message : repays_threads));
  if (has_tree && job.hashes.size() == 1 && is_long && thread_count(options) > 1)
    return {spread_over_threads(job.hashes[0]->hash, options, *input, advance)};

  std::vector<Stream> streams = start_streams(job);
  // A tree fills its lanes from one piece. A short file touches little of the buffer, unless that is cleared.
  const size_t buffer_size = has_tree ? 4 * piece_size : piece_size;
  const auto memory = std::make_unique_for_overwrite<char[]>(buffer_size);
  const std::span buffer(memory.get(), buffer_size);
  while (const size_t size = input->read(buffer)) {
    for (Stream& stream : streams) stream.update({buffer.data(), size});
    advance(size);
  }
  return streams;
}

FileDigests hash_alone(const HashOptions& options, const FileJob& job, const FileReport& report) {
  try {
    std::vector<Stream> streams = absorb_alone(options, job, report);
    return finish_streams(job, streams);
  } catch (const std::system_error& error) {
    return {{}, error.code().value()};
  }
}

}  // namespace hashjit::cli
