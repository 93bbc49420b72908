// What the parts of the extension share: bytes in and out, and long calls without the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <hashjit/hashjit.hpp>
#include <optional>

namespace hashjit::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_streams(nb::module_& module, nb::class_<Hash>& hash);
void bind_lab(nb::module_& module);

// The bytes of any C-contiguous buffer. Its owner can't free or resize them while this lives.
class Buffer {
 public:
  explicit Buffer(nb::handle object) {
    if (PyUnicode_Check(object.ptr())) throw nb::type_error("a str must be encoded to bytes first");
    if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_SIMPLE) != 0) throw nb::python_error();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] const uint8_t* data() const { return static_cast<const uint8_t*>(buffer_.buf); }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(buffer_.len); }
  [[nodiscard]] const uint8_t* begin() const { return data(); }
  [[nodiscard]] const uint8_t* end() const { return data() + size(); }

 private:
  Py_buffer buffer_{};
};

inline nb::bytes to_bytes(View bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// Up to this many bytes, handing the GIL over costs more than hashing them.
inline constexpr size_t short_size = 2048;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

template <class Work>
auto without_gil_if_long(size_t size, Work work) {
  return size <= short_size ? work() : without_gil(work);
}

// New bytes that `fill` writes in place, without the GIL.
template <class Fill>
nb::bytes filled(size_t size, Fill fill) {
  if (size > PY_SSIZE_T_MAX) throw std::bad_alloc();
  nb::bytes out(nullptr, size);
  without_gil([&] { fill(std::span(reinterpret_cast<uint8_t*>(PyBytes_AsString(out.ptr())), size)); });
  return out;
}

using Progress = std::optional<nb::callable>;

// Lets Ctrl-C through, and calls `progress`. Taking the GIL can mean a wait of milliseconds, so between the
// first report and the last this takes it ten times a second.
inline std::function<bool(uint64_t, uint64_t)> watcher(const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  return [&progress, due = Clock::time_point()](uint64_t done, uint64_t total) mutable {
    if (done != total && Clock::now() < due) return true;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (progress) (*progress)(done, total);
    due = Clock::now() + std::chrono::milliseconds(100);
    return true;
  };
}

}  // namespace hashjit::python
