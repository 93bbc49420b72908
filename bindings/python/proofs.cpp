// Proofs of sequential work, in memory and in files.
#include "glue.hpp"
#include "records.hpp"

namespace hashjit::python {
namespace {

// The classes of `io` are abstract, so the question runs Python code, which may give up the GIL.
bool is_a(nb::handle file, const char* kind) {
  const nb::object type = nb::module_::import_("io").attr(kind);
  return call_method(nb::module_::import_("builtins"), "isinstance", file, type).is(Py_True);
}

// Text files are refused, since they change line ends, and can't be cut at a count of bytes.
void require_binary(nb::handle file) {
  if (is_a(file, "TextIOBase"))
    throw nb::type_error("a proof's file must be opened in binary mode, as with \"rb\" or \"wb\"");
}

[[noreturn]] void refuse_unready_file() {
  PyErr_SetString(PyExc_BlockingIOError, "the proof's file isn't ready: put it in blocking mode");
  throw nb::python_error();
}

// The library's `read`. It is called without the GIL.
std::function<size_t(std::span<char>)> reader_of(nb::handle file) {
  require_binary(file);
  return [file](std::span<char> room) {
    size_t size = 0;
    with_gil([&] {
      const nb::object read = call_method(file, "read", nb::int_(room.size()));
      if (read.is_none()) refuse_unready_file();
      const Buffer piece(read);
      detail::require(piece.size() <= room.size(), "the file's `read` gave more than it was asked for");
      std::ranges::copy(piece, room.begin());
      size = piece.size();
    });
    return size;
  };
}

// Lines gather here, so that a proof of short segments doesn't wait for the GIL at each one.
class ProofWriter {
 public:
  explicit ProofWriter(nb::handle file) : file_(file) { require_binary(file); }

  // `add` and `report` are called without the GIL.
  void add(std::string_view text) {
    constexpr size_t most_waiting = 1 << 20;
    waiting_ += text;
    if (waiting_.size() >= most_waiting && !stopping_) with_gil([&] { deliver(); });
  }
  bool report(const std::function<bool(uint64_t, uint64_t)>& watch, uint64_t done, uint64_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (!waiting_.empty() && now >= due_) {
      due_ = now + std::chrono::milliseconds(100);
      // A signal that is heard here must stop the proof in the same way as one that `watch` hears.
      stopping_ = Released::interrupted(true, [&] { return succeeds([&] { deliver(); }); });
    }
    stopping_ = stopping_ || !watch(done, total);
    return !stopping_;
  }

  // Once a write has failed, later lines would follow a gap, so they are dropped.
  void deliver() {
    const std::string text = std::exchange(waiting_, {});
    if (broken_ || text.empty()) return;
    broken_ = true;
    for (size_t at = 0; at < text.size();) {
      const View rest = View(text).subspan(at);
      const nb::object written = call_method(file_, "write", to_bytes(rest));
      // An unbuffered file may take only a part, and its None means that it took nothing.
      if (written.is_none() && is_a(file_, "RawIOBase")) refuse_unready_file();
      at += written.is_none() ? rest.size() : to_count(written, "what the file's `write` returns");
    }
    call_method(file_, "flush");
    broken_ = false;
  }

 private:
  nb::handle file_;
  std::string waiting_;
  std::chrono::steady_clock::time_point due_;
  bool stopping_ = false, broken_ = false;
};

std::string prove(const CompiledHash& hash, nb::handle start, nb::handle iterations, nb::handle segments,
                  nb::handle max_iterations, const Progress& progress, bool resume, double seconds,
                  double segment_seconds) {
  const Buffer value(start);
  const uint64_t count = to_count(iterations), parts = to_count(segments, "segments");
  const ProofOptions options{.max_iterations = to_count(max_iterations, "max_iterations"),
                             .progress = watcher(progress),
                             .resume = resume,
                             .seconds = seconds,
                             .segment_seconds = segment_seconds};
  return without_gil([&] { return hash.prove(value, count, parts, options); });
}

void prove_to(const CompiledHash& hash, nb::handle file, nb::handle start, nb::handle iterations,
              nb::handle segments, nb::handle max_iterations, const Progress& progress, bool resume,
              double seconds, double segment_seconds, bool keep_work) {
  const Buffer value(start);
  const uint64_t count = to_count(iterations), parts = to_count(segments, "segments");
  ProofWriter writer(file);
  const auto watch = watcher(progress);
  const ProofOptions options{
      .max_iterations = to_count(max_iterations, "max_iterations"),
      .progress = [&](uint64_t done, uint64_t total) { return writer.report(watch, done, total); },
      .keep_work = keep_work,
      .resume = resume,
      .seconds = seconds,
      .segment_seconds = segment_seconds};
  try {
    without_gil([&] {
      hash.prove_to([&](std::string_view text) { writer.add(text); }, value, count, parts, options);
    });
  } catch (const Error&) {
    if (PyErr_Occurred() == nullptr) throw;
    // The exception that stopped the proof waits until the last lines are in the file.
    nb::python_error stopped;
    writer.deliver();
    stopped.restore();
    throw;
  }
  writer.deliver();
}

ProofOptions verifying(nb::handle max_iterations, const Progress& progress, bool partial) {
  return {to_count(max_iterations, "max_iterations"), watcher(progress), partial};
}

ProofResult verify(const CompiledHash& hash, nb::handle proof, nb::handle max_iterations,
                   const Progress& progress, bool partial) {
  const Buffer text(nb::isinstance<nb::str>(proof) ? proof.attr("encode")() : nb::borrow(proof));
  const std::string_view view(reinterpret_cast<const char*>(text.data()), text.size());
  const ProofOptions options = verifying(max_iterations, progress, partial);
  return without_gil([&] { return hash.verify(view, options); });
}

ProofResult verify_from(const CompiledHash& hash, nb::handle file, nb::handle max_iterations,
                        const Progress& progress, bool partial) {
  const auto read = reader_of(file);
  nb::object start;
  std::function<void()> rewind;
  if (nb::hasattr(file, "seekable") && nb::bool_(call_method(file, "seekable"))) {
    start = call_method(file, "tell");
    rewind = [&] { with_gil([&] { call_method(file, "seek", start); }); };
  }
  const ProofOptions options = verifying(max_iterations, progress, partial);
  return without_gil([&] { return hash.verify_from(read, rewind, options); });
}

ProofClaim scan_proof(const CompiledHash& hash, nb::handle file) {
  const auto read = reader_of(file);
  return without_gil([&] { return hash.scan_proof(read); });
}

ProofResult verify_segments(const CompiledHash& hash, nb::handle start, const nb::iterable& segments,
                            nb::handle max_iterations, const Progress& progress) {
  std::vector<ProofSegment> copies;
  for_each_item(segments, [&](nb::handle segment) {
    const size_t fields = nb::len(segment);
    if (fields != 2 && fields != 3) throw nb::type_error("a segment is (iterations, checkpoint[, mixin])");
    copies.push_back({to_count(segment[0]), Digest(View(Buffer(segment[1])))});
    if (fields == 3 && !segment[2].is_none()) copies.back().mixin = Digest(View(Buffer(segment[2])));
  });
  const Buffer value(start);
  const ProofOptions options = verifying(max_iterations, progress, false);
  return without_gil([&] { return hash.verify_segments(value, copies, options); });
}

// The fields that a result and a claim share.
template <class Summary>
RecordClass<Summary> bind_summary(nb::module_& module, const char* name) {
  return RecordClass<Summary>(module, name)
      .field("start", &Summary::start)
      .field("end", &Summary::end)
      .field("iterations", &Summary::iterations)
      .field("segments", &Summary::segments)
      .field("finished", &Summary::finished)
      .field("resume_at", &Summary::resume_at);
}

}  // namespace

void bind_proofs(nb::module_& module, nb::class_<CompiledHash>& hash) {
  bind_summary<ProofClaim>(module, "ProofClaim");
  bind_summary<ProofResult>(module, "ProofResult")
      .field("spec", &ProofResult::spec)
      .field("bad_segment", &ProofResult::bad_segment)
      .field("bad_line", &ProofResult::bad_line)
      .type
      .def_prop_ro("valid", &ProofResult::valid)
      // Or `if hash.verify(proof)` would accept every proof.
      .def("__bool__", &ProofResult::valid);
  hash.def("prove", prove, "start"_a, "iterations"_a, "segments"_a, nb::kw_only(), "max_iterations"_a = 0,
           "progress"_a = nb::none(), "resume"_a = false, "seconds"_a = 0.0, "segment_seconds"_a = 0.0)
      .def("prove_to", prove_to, "file"_a, "start"_a, "iterations"_a, "segments"_a, nb::kw_only(),
           "max_iterations"_a = 0, "progress"_a = nb::none(), "resume"_a = false, "seconds"_a = 0.0,
           "segment_seconds"_a = 0.0, "keep_work"_a = true)
      .def("verify", verify, "proof"_a, nb::kw_only(), "max_iterations"_a = 0, "progress"_a = nb::none(),
           "partial"_a = false)
      .def("verify_from", verify_from, "file"_a, nb::kw_only(), "max_iterations"_a = 0,
           "progress"_a = nb::none(), "partial"_a = false)
      .def("scan_proof", scan_proof, "file"_a)
      .def("verify_segments", verify_segments, "start"_a, "segments"_a, nb::kw_only(), "max_iterations"_a = 0,
           "progress"_a = nb::none());
}

}  // namespace hashjit::python
