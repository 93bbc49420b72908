// Streams as hashlib objects, which several threads may share.
#include "glue.hpp"
#include "turnstile.hpp"

namespace hashjit::python {
namespace {

class SharedStream {
 public:
  SharedStream(Hash function, Stream stream, bool keyed = false)
      : hash(std::move(function)), stream_(std::move(stream)), keyed_(keyed) {}

  // hashlib spells some of its names in another way than the canonical text.
  [[nodiscard]] std::string name() const {
    std::string name = hash.spec();
    if (name == "sha512/224" || name == "sha512/256") name[6] = '_';
    if (name == "sha3-224" || name == "sha3-256" || name == "sha3-384" || name == "sha3-512") name[4] = '_';
    if (name == "shake128" || name == "shake256") name.insert(5, 1, '_');
    return keyed_ ? "hmac-" + name : name;
  }

  void update(nb::handle data) {
    const Buffer piece(data);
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

  static void update_many(const nb::iterable& streams, const nb::iterable& data) {
    std::vector<nb::object> held;
    std::vector<SharedStream*> shared;
    for_each_item(streams, [&](nb::handle stream) {
      if (!nb::isinstance<SharedStream>(stream)) throw nb::type_error("each stream must be a hashjit.Stream");
      held.push_back(nb::borrow(stream));
      shared.push_back(nb::cast<SharedStream*>(stream));
    });
    const Pieces pieces(data);
    detail::require(pieces.views.size() == shared.size(), "each stream needs one piece of data");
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
      update_locked(shared, pieces.views);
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
    SharedStream spare = copy();
    detail::require(!spare.squeezed_, "the stream has begun its output: go on with squeeze, or reset it");
    return spare.squeeze(size);
  }

  SharedStream copy() {
    return turnstile_.locked([&] {
      SharedStream twin(hash, stream_, keyed_);
      twin.squeezed_ = squeezed_;
      return twin;
    });
  }

  template <class Result>
  Result read(Result (Stream::*method)() const) {
    return turnstile_.locked([&] { return (stream_.*method)(); });
  }

  Hash hash;

 private:
  // The library asks for signals in a call of 2^15 blocks or more, while the stream is half changed. A
  // handler may read the stream, so such an update works on a copy.
  [[nodiscard]] bool may_hear_signals(size_t size) const {
    return size > short_size && size / hash.block_size() >= 1 << 14;
  }

  static void update_locked(std::span<SharedStream* const> shared, const std::vector<View>& pieces) {
    size_t size = 0;
    for (const View piece : pieces) size += piece.size();
    const bool copied = !shared.empty() && shared[0]->may_hear_signals(size);
    std::vector<Stream> copies;
    copies.reserve(copied ? shared.size() : 0);
    std::vector<Stream*> streams;
    for (SharedStream* one : shared)
      streams.push_back(copied ? &copies.emplace_back(one->stream_) : &one->stream_);
    Stream::update_many(streams, pieces);
    for (size_t i = 0; i < copies.size(); ++i) shared[i]->stream_ = std::move(copies[i]);
  }

  Stream stream_;
  bool keyed_, squeezed_ = false;
  Turnstile turnstile_;
};

SharedStream open_stream(const CompiledHash& hash, nb::handle data, nb::handle /*usedforsecurity*/) {
  SharedStream stream(hash.plain(), hash.stream());
  stream.update(data);
  return stream;
}

SharedStream hmac_stream(const CompiledHash& hash, nb::handle key, nb::handle data) {
  const Buffer secret(key);
  SharedStream stream(hash.plain(),
                      without_gil_if_long(secret.size(), [&] { return hash.hmac_stream(secret); }), true);
  stream.update(data);
  return stream;
}

SharedStream import_state(const CompiledHash& hash, nb::handle saved) {
  return {hash.plain(), hash.import_state(Buffer(saved))};
}

}  // namespace

void bind_streams(nb::module_& module, nb::class_<CompiledHash>& hash) {
  nb::class_<SharedStream>(module, "Stream")
      .def_prop_ro("name", &SharedStream::name)
      .def_prop_ro("digest_size", [](const SharedStream& self) { return self.hash.digest_size(); })
      .def_prop_ro("block_size", [](const SharedStream& self) { return self.hash.block_size(); })
      .def("__repr__", [](const SharedStream& self) { return "<hashjit.Stream " + self.name() + ">"; })
      .def("update", &SharedStream::update, "data"_a)
      .def_static("update_many", &SharedStream::update_many, "streams"_a, "data"_a)
      .def("reset", &SharedStream::reset)
      .def("digest", &SharedStream::digest, "length"_a = nb::none())
      .def(
          "hexdigest",
          [](SharedStream& self, nb::handle length) { return to_hex(Buffer(self.digest(length))); },
          "length"_a = nb::none())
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
}

}  // namespace hashjit::python
