// Streams as hashlib objects, which several threads may share.
#include <mutex>

#include "glue.hpp"

namespace hashjit::python {
namespace {

class SharedStream {
 public:
  SharedStream(Hash function, Stream stream) : hash(std::move(function)), stream_(std::move(stream)) {}

  // No thread waits for the lock while it has the GIL, so they can't deadlock.
  template <class Work>
  auto locked(Work work, size_t size = 0) {
    if (size <= short_size) {
      if (const std::unique_lock lock(*mutex_, std::try_to_lock); lock) return work(stream_);
    }
    return without_gil([&] {
      const std::scoped_lock lock(*mutex_);
      return work(stream_);
    });
  }

  void update(nb::handle data) {
    const Buffer piece(data);
    locked([&](Stream& stream) { stream.update(piece); }, piece.size());
  }
  Digest digest() { return locked(std::mem_fn(&Stream::digest)); }
  SharedStream copy() {
    return {hash, locked([](const Stream& stream) { return stream; })};
  }

  Hash hash;

 private:
  Stream stream_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
};

}  // namespace

void bind_streams(nb::module_& module, nb::class_<Hash>& hash) {
  nb::class_<SharedStream>(module, "Stream")
      .def_prop_ro("name", [](const SharedStream& self) { return self.hash.spec(); })
      .def_prop_ro("digest_size", [](const SharedStream& self) { return self.hash.digest_size(); })
      .def_prop_ro("block_size", [](const SharedStream& self) { return self.hash.block_size(); })
      .def("update", &SharedStream::update, "data"_a)
      .def("digest", [](SharedStream& self) { return to_bytes(self.digest()); })
      .def("hexdigest", [](SharedStream& self) { return self.digest().hex(); })
      .def("copy", &SharedStream::copy)
      .def("midstate",
           [](SharedStream& self) { return to_bytes(self.locked(std::mem_fn(&Stream::midstate))); })
      .def("export_state",
           [](SharedStream& self) { return to_bytes(self.locked(std::mem_fn(&Stream::export_state))); });

  hash.def(
      "stream",
      [](const Hash& self, nb::handle data) {
        SharedStream stream(self, self.stream());
        stream.update(data);
        return stream;
      },
      "data"_a = nb::bytes(""));
  hash.def(
      "import_state",
      [](const Hash& self, nb::handle saved) { return SharedStream(self, self.import_state(Buffer(saved))); },
      "saved"_a);
}

}  // namespace hashjit::python
