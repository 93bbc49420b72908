// Streams as hashlib objects, which several threads may share.
#include <deque>

#include "glue.hpp"
#include "shortcuts.hpp"
#include "turnstile.hpp"

namespace hashjit::python {
namespace {

class SharedStream;
using StreamObject = nb::typed<nb::object, SharedStream>;

class SharedStream {
 public:
  static StreamObject open(const CompiledHash& hash, Stream&& stream, nb::handle data = {},
                           bool keyed = false) {
    StreamObject object =
        make(std::move(stream), {hash.name, hash.digest_size(), hash.block_size(), keyed}, false);
    if (data) nb::inst_ptr<SharedStream>(object)->update(data);
    return object;
  }

  [[nodiscard]] nb::object name() const {
    if (traits_.keyed) return nb::str("hmac-") + traits_.name;
    return traits_.name;
  }
  [[nodiscard]] size_t digest_size() const { return traits_.digest_size; }
  [[nodiscard]] size_t block_size() const { return traits_.block_size; }

  void update(nb::handle data) {
    if (!PyBytes_CheckExact(data.ptr())) return absorb(Buffer(data));
    absorb(view_of(data));
  }

  static void update_many(const nb::iterable& streams, const nb::iterable& data) {
    nb::list held;
    for_each_item(streams, [&](nb::handle stream) { held.append(stream); });
    std::vector<SharedStream*> shared(held.size());
    for (size_t i = 0; i < shared.size(); ++i) {
      if (!nb::try_cast(held[i], shared[i]) || shared[i] == nullptr)
        throw nb::type_error("each stream must be a hashjit.Stream");
    }
    const Pieces pieces(data);
    detail::require(pieces.views.size() == shared.size(), "each stream needs one piece of data");
    size_t size = 0;
    for (const View piece : pieces.views) size += piece.size();
    if (std::ranges::all_of(shared, [&](SharedStream* one) { return one->turnstile_.is_open_for(size); }))
      return update_locked(shared, pieces.views, size);
    std::deque<Turnstile::Visit> visits;
    for (SharedStream* stream : shared) visits.emplace_back(stream->turnstile_);
    without_gil([&] {
      // Every thread takes the locks in the same order.
      std::vector<SharedStream*> in_order = shared;
      std::ranges::sort(in_order);
      detail::require(std::ranges::adjacent_find(in_order) == in_order.end(), "a stream is listed twice");
      std::vector<std::unique_lock<std::recursive_timed_mutex>> locks;
      std::deque<Turnstile::Change> changes;
      for (SharedStream* stream : in_order) {
        locks.push_back(stream->turnstile_.wait());
        changes.emplace_back(stream->turnstile_);
      }
      update_locked(shared, pieces.views, size);
    });
  }

  void reset() {
    turnstile_.change([&] {
      stream_.reset();
      squeezed_ = false;
    });
  }

  nb::bytes squeeze(size_t size) {
    nb::bytes output(nullptr, total_size(1, size));
    const std::span out(reinterpret_cast<uint8_t*>(PyBytes_AsString(output.ptr())), size);
    turnstile_.change(
        [&] {
          stream_.squeeze(out);
          squeezed_ = true;
        },
        size);
    return output;
  }

  // With a length it is as hashlib's SHAKE: the start of the output, and the stream stays open.
  nb::bytes digest(nb::handle length) {
    if (length.is_none()) return to_bytes(read(&Stream::digest));
    const size_t size = to_count(length, "length");
    const StreamObject twin = copy();
    SharedStream& spare = *nb::inst_ptr<SharedStream>(twin);
    detail::require(!spare.squeezed_, "the stream has begun its output: go on with squeeze, or reset it");
    return spare.squeeze(size);
  }

  nb::str hexdigest(nb::handle length) {
    if (!length.is_none()) {
      const std::string text = to_hex(Buffer(digest(length)));
      return nb::str(text.data(), text.size());
    }
    const Digest value = read(&Stream::digest);
    std::array<char, 2 * sizeof value> text;
    detail::write_hex(value.data(), value.size(), text.data());
    return nb::str(text.data(), 2 * value.size());
  }

  StreamObject copy() {
    auto [stream, squeezed] = turnstile_.locked([&] { return std::pair(stream_, squeezed_); });
    return make(std::move(stream), traits_, squeezed);
  }

  template <class Result>
  Result read(Result (Stream::*method)() const) {
    return turnstile_.locked([&] { return (stream_.*method)(); });
  }

 private:
  struct Traits {
    nb::str name;
    size_t digest_size, block_size;
    bool keyed;
  };

  SharedStream(Stream&& stream, const Traits& traits, bool squeezed)
      : stream_(std::move(stream)), traits_(traits), squeezed_(squeezed) {}

  // Builds the stream inside its Python object. To return it by value would add a quarter to a copy's time.
  [[gnu::always_inline]] static StreamObject make(Stream&& stream, const Traits& traits, bool squeezed) {
    static const nb::handle type = nb::type<SharedStream>();
    nb::object object = nb::inst_alloc(type);
    new (nb::inst_ptr<SharedStream>(object)) SharedStream(std::move(stream), traits, squeezed);
    nb::inst_mark_ready(object);
    return nb::steal<StreamObject>(object.release());
  }

  void absorb(View piece) {
    if (!turnstile_.is_open_for(piece.size())) return absorb_in_turn(piece);
    stream_.update(piece);
  }

  // Apart, so that short updates don't pay for this frame.
  [[gnu::noinline]] void absorb_in_turn(View piece) {
    turnstile_.change(
        [&] {
          if (may_hear_signals(piece.size())) {
            stream_ = std::move(Stream(stream_).update(piece));
          } else {
            stream_.update(piece);
          }
        },
        piece.size());
  }

  // The library asks for signals in a call of 2^15 blocks or more, while the stream is half changed. A
  // handler may read the stream, so such an update works on a copy.
  [[nodiscard]] bool may_hear_signals(size_t size) const {
    return size > short_size && size / block_size() >= 1 << 14;
  }

  static void update_locked(std::span<SharedStream* const> shared, const std::vector<View>& pieces,
                            size_t size) {
    const bool copied = !shared.empty() && shared[0]->may_hear_signals(size);
    std::vector<Stream> copies;
    copies.reserve(copied ? shared.size() : 0);
    std::vector<Stream*> streams;
    streams.reserve(shared.size());
    for (SharedStream* one : shared)
      streams.push_back(copied ? &copies.emplace_back(one->stream_) : &one->stream_);
    Stream::update_many(streams, pieces);
    for (size_t i = 0; i < copies.size(); ++i) shared[i]->stream_ = std::move(copies[i]);
  }

  Stream stream_;
  Traits traits_;
  bool squeezed_ = false;
  Turnstile turnstile_;
};

StreamObject open_stream(const CompiledHash& hash, nb::handle data, nb::handle /*usedforsecurity*/ = {}) {
  return SharedStream::open(hash, hash.stream(), data);
}

// The hashes that `new` has compiled of late, by their specs.
class RecentHashes {
 public:
  explicit RecentHashes(nb::handle compile) : compile_(compile) {}

  [[nodiscard]] nb::object get(const nb::str& spec) const {
    if (PyObject* const known = PyDict_GetItem(hashes_.ptr(), spec.ptr())) return nb::borrow(known);
    nb::object hash = call(compile_, spec);
    if (hashes_.size() >= most) nb::del(hashes_[nb::borrow((*hashes_.begin()).first)]);
    hashes_[spec] = hash;
    return hash;
  }

 private:
  static constexpr size_t most = 64;
  nb::handle compile_;
  nb::dict hashes_;
};

void bind_new(nb::module_& module) {
  using Text = std::optional<nb::str>;
  module.def(
      "new",
      [hashes = RecentHashes(nb::getattr(module, "compile").release())](
          const Text& spec, nb::handle data, const Text& name, nb::handle /*usedforsecurity*/) {
        if (spec.has_value() == name.has_value()) throw nb::type_error("new() takes either a spec or a name");
        const nb::object hash = hashes.get(spec ? *spec : *name);
        return open_stream(*nb::inst_ptr<CompiledHash>(hash), data);
      },
      "spec"_a = nb::none(), "data"_a = nb::bytes(""), nb::kw_only(), "name"_a = nb::none(),
      "usedforsecurity"_a.none() = true,
      "As `hashlib.new`, for any spec. `name` is hashlib's word for it. `usedforsecurity` changes nothing.");
}

StreamObject hmac_stream(const CompiledHash& hash, nb::handle key, nb::handle data) {
  const Buffer secret(key);
  Stream stream = without_gil_if_long(secret.size(), [&] { return hash.hmac_stream(secret); });
  return SharedStream::open(hash, std::move(stream), data, true);
}

StreamObject import_state(const CompiledHash& hash, nb::handle saved) {
  return SharedStream::open(hash, hash.import_state(Buffer(saved)));
}

}  // namespace

void bind_streams(nb::module_& module, nb::class_<CompiledHash>& hash) {
  nb::class_<SharedStream> stream(module, "Stream", nb::pooled());
  add_attribute<&SharedStream::name>(stream, "name");
  add_attribute<&SharedStream::digest_size>(stream, "digest_size");
  add_attribute<&SharedStream::block_size>(stream, "block_size");
  stream
      .def("__repr__",
           [](const SharedStream& self) { return nb::str("<hashjit.Stream {}>").format(self.name()); })
      .def("update", &SharedStream::update, "data"_a)
      .def_static("update_many", &SharedStream::update_many, "streams"_a, "data"_a)
      .def("reset", &SharedStream::reset)
      .def("digest", &SharedStream::digest, "length"_a = nb::none())
      .def("hexdigest", &SharedStream::hexdigest, "length"_a = nb::none())
      .def(
          "squeeze", [](SharedStream& self, nb::handle size) { return self.squeeze(to_count(size, "size")); },
          "size"_a)
      .def("copy", &SharedStream::copy)
      .def("midstate", [](SharedStream& self) { return to_bytes(self.read(&Stream::midstate)); })
      .def("export_state", [](SharedStream& self) { return to_bytes(self.read(&Stream::export_state)); });

  const nb::bytes empty("");
  hash.def("stream", open_stream, "data"_a = empty, nb::kw_only(), "usedforsecurity"_a.none() = true)
      .def("hmac_stream", hmac_stream, "key"_a, "data"_a = empty)
      .def("import_state", import_state, "saved"_a);
  bind_new(module);

  // `hash.stream` gets none: `hmac.new` would offer a built-in method to OpenSSL first, which is slow to
  // refuse.
  add_shortcut<&SharedStream::update>(stream, "update");
  add_shortcut<&SharedStream::digest>(stream, "digest", nb::none());
  add_shortcut<&SharedStream::hexdigest>(stream, "hexdigest", nb::none());
  add_shortcut<&SharedStream::copy>(stream, "copy");
}

}  // namespace hashjit::python
