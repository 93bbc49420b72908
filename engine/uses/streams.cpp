// The C interface to streams.
#include "engine/uses/status.hpp"
#include "engine/uses/stream.hpp"

using namespace hashjit::engine;

// Apart, so that the smallest updates don't pay for this frame.
[[gnu::noinline]] static int checked_update(hashjit_stream* stream, const void* data, size_t size) {
  return guarded([&] { required(stream, "stream")->update(as_bytes(data), size); });
}

int hashjit_stream_new(const hashjit_hash* hash, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    *out = new hashjit_stream(required(hash, "hash")->hasher);
  });
}

int hashjit_stream_new_hmac(const hashjit_hash* hash, const void* key, size_t key_size,
                            hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    require_bytes(key, key_size, "key");
    *out = new hashjit_stream(required(hash, "hash")->hasher, static_cast<const uint8_t*>(key), key_size);
  });
}

int hashjit_stream_copy(const hashjit_stream* stream, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    *out = new hashjit_stream(*required(stream, "stream"));
  });
}

void hashjit_stream_free(hashjit_stream* stream) { delete stream; }

int hashjit_stream_reset(hashjit_stream* stream) {
  return guarded([&] { required(stream, "stream")->reset(); });
}

int hashjit_stream_update(hashjit_stream* stream, const void* data, size_t size) {
  if (stream != nullptr && stream->try_to_keep(as_bytes(data), size)) return HASHJIT_OK;
  return checked_update(stream, data, size);
}

int hashjit_stream_update_many(hashjit_stream* const* streams, const void* const* data, const size_t* sizes,
                               size_t count) {
  return guarded([&] { Stream::update_many(streams, data, sizes, count); });
}

int hashjit_stream_digest(const hashjit_stream* stream, uint8_t* out) {
  return guarded([&] { required(stream, "stream")->digest(required(out, "out")); });
}

int hashjit_stream_squeeze(hashjit_stream* stream, uint8_t* out, size_t size) {
  return guarded([&] {
    require_bytes(out, size, "out");
    required(stream, "stream")->squeeze({out, size});
  });
}

int hashjit_stream_midstate(const hashjit_stream* stream, uint8_t* state, size_t state_size) {
  return guarded([&] {
    require_state_size(required(stream, "stream")->hasher(), state_size);
    stream->midstate(required(state, "state"));
  });
}

size_t hashjit_stream_saved_size(const hashjit_stream* stream) { return stream ? stream->saved_size() : 0; }

int hashjit_stream_export(const hashjit_stream* stream, uint8_t* out, size_t* size) {
  return guarded([&] {
    require_bytes(out, *required(size, "size"), "out");
    *size = required(stream, "stream")->export_to({out, *size});
  });
}

int hashjit_stream_import(const hashjit_hash* hash, const void* saved, size_t size, hashjit_stream** out) {
  return guarded([&] {
    *required(out, "out") = nullptr;
    require_bytes(saved, size, "saved");
    auto stream = std::make_unique<hashjit_stream>(required(hash, "hash")->hasher);
    stream->import_from({static_cast<const uint8_t*>(saved), size});
    *out = stream.release();
  });
}
