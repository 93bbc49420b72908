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
    const Group group(streams);
    const Pieces pieces(data);
    detail::require(pieces.views.size() == group.members.size(), "each stream needs one piece of data");
    size_t size = 0;
    for (const View piece : pieces.views) size += piece.size();
    group.change(size, [&](std::span<Stream*> each) { Stream::update_many(each, pieces.views); });
  }

  static nb::list squeeze_many(const nb::iterable& streams, nb::handle length) {
    const Group group(streams);
    const size_t size = total_size(group.members.size(), to_count(length, "size"));
    const nb::bytes outputs(nullptr, size);
    const std::span out(reinterpret_cast<uint8_t*>(PyBytes_AsString(outputs.ptr())), size);
    group.change(size, [&](std::span<Stream*> each) {
      Stream::squeeze_many(each, out);
      for (SharedStream* member : group.members) member->squeezed_ = true;
    });
    nb::list each;
    append_each(each, out, group.members.size());
    return each;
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

  // Streams that change together.
  class Group {
   public:
    explicit Group(const nb::iterable& streams) {
      held_.reserve(Pieces::is_listed(streams) ? nb::len(streams) : 0);
      for_each_item(streams, [&](const nb::object& stream) { held_.push_back(stream); });
      members.resize(held_.size());
      for (size_t i = 0; i < members.size(); ++i) {
        if (!nb::try_cast(held_[i], members[i]) || members[i] == nullptr)
          throw nb::type_error("each stream must be a hashjit.Stream");
      }
    }

    // `work` takes in or gives out `size` bytes in all.
    template <class Work>
    void change(size_t size, Work work) const {
      if (std::ranges::all_of(members, [&](SharedStream* one) { return one->turnstile_.is_open_for(size); }))
        return change_locked(size, work);
      std::deque<Turnstile::Visit> visits;
      for (SharedStream* stream : members) visits.emplace_back(stream->turnstile_);
      without_gil([&] {
        // Every thread takes the locks in the same order.
        std::vector<SharedStream*> in_order = members;
        std::ranges::sort(in_order);
        detail::require(std::ranges::adjacent_find(in_order) == in_order.end(), "a stream is listed twice");
        std::vector<std::unique_lock<std::recursive_timed_mutex>> locks;
        std::deque<Turnstile::Change> changes;
        for (SharedStream* stream : in_order) {
          locks.push_back(stream->turnstile_.wait());
          changes.emplace_back(stream->turnstile_);
        }
        change_locked(size, work);
      });
    }

    std::vector<SharedStream*> members;

   private:
    template <class Work>
    void change_locked(size_t size, Work work) const {
      const bool copied = !members.empty() && members[0]->may_hear_signals(size);
      std::vector<Stream> copies;
      copies.reserve(copied ? members.size() : 0);
      std::vector<Stream*> streams;
      streams.reserve(members.size());
      for (SharedStream* one : members)
        streams.push_back(copied ? &copies.emplace_back(one->stream_) : &one->stream_);
      work(streams);
      for (size_t i = 0; i < copies.size(); ++i) members[i]->stream_ = std::move(copies[i]);
    }

    std::vector<nb::object> held_;
  };

  Stream stream_;
  Traits traits_;
  bool squeezed_ = false;
  Turnstile turnstile_;
};

StreamObject open_stream(const CompiledHash& hash, nb::handle data, nb::handle /*usedforsecurity*/ = {}) {
  return SharedStream::open(hash, hash.stream(), data);
}

using Text = std::optional<nb::str>;

// The hashes that `new` has compiled of late, by their specs. None is bound, so no key stays here.
class RecentHashes {
 public:
  explicit RecentHashes(nb::handle compile) : compile_(compile) {}

  [[nodiscard]] nb::object get(const Text& spec, const Text& name) const {
    if (spec.has_value() == name.has_value()) throw nb::type_error("new() takes either a spec or a name");
    const nb::str& text = spec ? *spec : *name;
    return find_or_make(text, [&] { return call(compile_, text); });
  }

  // As in hashlib, the name stays the same.
  [[nodiscard]] nb::object resized(const CompiledHash& hash, uint32_t digest_size) const {
    return find_or_make(nb::make_tuple(hash.text, digest_size), [&] {
      const std::string text = hash.text + (hash.text.find('\n') != std::string::npos ? "\n" : "") +
                               ",digest_bits=" + std::to_string(uint64_t{8} * digest_size);
      nb::object other;
      naming("digest_size", [&] { other = call(compile_, nb::cast(text)); });
      nb::inst_ptr<CompiledHash>(other)->name = hash.name;
      return other;
    });
  }

 private:
  template <class Make>
  [[nodiscard]] nb::object find_or_make(nb::handle key, Make make) const {
    if (PyObject* const known = PyDict_GetItem(hashes_.ptr(), key.ptr())) return nb::borrow(known);
    nb::object hash = make();
    if (hashes_.size() >= most) nb::del(hashes_[nb::borrow((*hashes_.begin()).first)]);
    hashes_[key] = hash;
    return hash;
  }

  static constexpr size_t most = 64;
  nb::handle compile_;
  nb::dict hashes_;
};

// An ellipsis stands for what the caller left out: a `None` that was meant to be a key must be refused.
StreamObject open_with_arguments(const CompiledHash& hash, nb::handle data, nb::handle key, nb::handle salt,
                                 nb::handle person) {
  Holder holder;
  std::vector<Argument> arguments;
  for (const auto& given : {std::pair("key", key), std::pair("salt", salt), std::pair("person", person)}) {
    if (given.second.is(Py_Ellipsis)) continue;
    naming(given.first, [&] { arguments.push_back({given.first, holder.hold(given.second)}); });
  }
  return SharedStream::open(hash, arguments.empty() ? hash.stream() : bound_to(hash, arguments).stream(),
                            data);
}

// The first overload spares the usual calls the cost of more keywords.
void bind_new(nb::module_& module) {
  const RecentHashes hashes(nb::getattr(module, "compile").release());
  const nb::bytes empty("");
  module.def(
      "new",
      [hashes](const Text& spec, nb::handle data, const Text& name, nb::handle /*usedforsecurity*/) {
        return open_stream(*nb::inst_ptr<CompiledHash>(hashes.get(spec, name)), data);
      },
      "spec"_a = nb::none(), "data"_a = empty, nb::kw_only(), "name"_a = nb::none(),
      "usedforsecurity"_a.none() = true,
      "As `hashlib.new`, for any spec. `name` is hashlib's word for it. `usedforsecurity` changes nothing.");
  module.def(
      "new",
      [hashes](const Text& spec, nb::handle data, const Text& name, nb::handle /*usedforsecurity*/,
               nb::handle key, nb::handle salt, nb::handle person, nb::handle digest_size) {
        nb::object hash = hashes.get(spec, name);
        if (!digest_size.is(Py_Ellipsis))
          hash = hashes.resized(*nb::inst_ptr<CompiledHash>(hash),
                                to_count<uint32_t>(digest_size, "digest_size"));
        return open_with_arguments(*nb::inst_ptr<CompiledHash>(hash), data, key, salt, person);
      },
      "spec"_a = nb::none(), "data"_a = empty, nb::kw_only(), "name"_a = nb::none(),
      "usedforsecurity"_a.none() = true, "key"_a.none() = nb::ellipsis(), "salt"_a.none() = nb::ellipsis(),
      "person"_a.none() = nb::ellipsis(), "digest_size"_a.none() = nb::ellipsis(),
      "The same with BLAKE2's parameters, for any hash that has them.");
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
      .def_static("squeeze_many", &SharedStream::squeeze_many, "streams"_a, "size"_a)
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
