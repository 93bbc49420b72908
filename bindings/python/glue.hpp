// What the parts of the extension share: bytes, numbers, iterables and callbacks from Python.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstring>
#include <forward_list>
#include <hashjit/hashjit.hpp>
#include <optional>
#include <utility>

#include "gil.hpp"

namespace hashjit::python {

namespace nb = nanobind;
using namespace nb::literals;

// Python's Hash. It keeps its options and its text for pickling.
struct CompiledHash : Hash {
  Options options;
  std::string text;     // that compiles to it again
  nb::str name;         // as hashlib spells it
  std::string bound{};  // the names of the arguments that it holds
};

void bind_batches(nb::class_<CompiledHash>& hash);
void bind_columns(nb::module_& module, nb::class_<CompiledHash>& hash);
void bind_layouts(nb::module_& module, nb::class_<CompiledHash>& hash);
void bind_trees(nb::module_& module, nb::class_<CompiledHash>& hash);
void bind_proofs(nb::module_& module, nb::class_<CompiledHash>& hash);
void bind_streams(nb::module_& module, nb::class_<CompiledHash>& hash);
void bind_lab(nb::module_& module);

// Takes over what a call to Python's C API gave, which is null if it raised.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

// The bytes of any C-contiguous buffer. Its owner can't free or resize them while this lives.
class Buffer {
 public:
  // With PyBUF_STRIDES in `flags` it takes any buffer, and only `layout` says where its bytes are.
  explicit Buffer(nb::handle object, int flags = PyBUF_SIMPLE) {
    if (!PyBytes_CheckExact(object.ptr()) && PyUnicode_Check(object.ptr()))
      throw nb::type_error("a str must be encoded to bytes first");
    if (parking_at_exit([&] { return PyObject_GetBuffer(object.ptr(), &buffer_, flags); }) != 0) {
      throw nb::python_error();
    }
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] const uint8_t* data() const { return static_cast<const uint8_t*>(buffer_.buf); }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(buffer_.len); }
  [[nodiscard]] const uint8_t* begin() const { return data(); }
  [[nodiscard]] const uint8_t* end() const { return data() + size(); }
  [[nodiscard]] const Py_buffer& layout() const { return buffer_; }

 private:
  Py_buffer buffer_{};
};

// Of a `bytes`, whose contents never move or change.
inline View view_of(nb::handle bytes) {
  char* data = nullptr;
  Py_ssize_t size = 0;
  PyBytes_AsStringAndSize(bytes.ptr(), &data, &size);
  return {data, static_cast<size_t>(size)};
}

inline nb::bytes to_bytes(View bytes) { return nb::bytes(bytes.data(), bytes.size()); }

// Outputs that lie back to back, each as bytes of its own.
inline void append_each(nb::list& list, View outputs, size_t count) {
  for (size_t i = 0, size = count != 0 ? outputs.size() / count : 0; i < count; ++i)
    list.append(to_bytes(outputs.subspan(i * size, size)));
}

// Calls code that may give up the GIL.
template <class... Objects>
nb::object call(nb::handle function, const Objects&... arguments) {
  return checked(parking_at_exit(
      [&] { return PyObject_CallFunctionObjArgs(function.ptr(), arguments.ptr()..., nullptr); }));
}

template <class... Objects>
nb::object call_method(nb::handle object, const char* name, const Objects&... arguments) {
  return call(nb::getattr(object, name), arguments...);
}

// The package's modules load on first use, which keeps its start short. `kept` spares later uses the search.
// It is filled here, since C++'s guard around a static's initialiser could deadlock with the GIL.
inline nb::handle import_once(const char* name, nb::handle& kept) {
  if (!kept) kept = checked(parking_at_exit([&] { return PyImport_ImportModule(name); })).release();
  return kept;
}

inline nb::handle enumerations() {
  static nb::handle kept;
  return import_once("hashjit._enums", kept);
}

// An iterator may run Python code, and one written in C may go on for ever without hearing a signal.
template <class Take>
void for_each_item(nb::handle items, Take take) {
  const nb::object iterator = nb::steal(parking_at_exit([&] { return PyObject_GetIter(items.ptr()); }));
  while (iterator.is_valid() && PyErr_CheckSignals() == 0) {
    const nb::object item = nb::steal(parking_at_exit([&] { return PyIter_Next(iterator.ptr()); }));
    if (!item.is_valid()) break;
    take(item);
  }
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

// Keeps the bytes of any number of objects in place.
class Holder {
 public:
  void reserve(size_t count) { constants_.reserve(count); }

  View hold(nb::handle object) {
    if (!PyBytes_CheckExact(object.ptr())) return buffers_.emplace_front(object);
    return view_of(constants_.emplace_back(nb::borrow(object)));
  }

 private:
  std::vector<nb::object> constants_;  // These need no more than a reference.
  std::forward_list<Buffer> buffers_;
};

// Each item as it was when the iterable gave it, so a generator may refill one buffer.
class Pieces {
 public:
  explicit Pieces(nb::handle items) {
    const bool listed = is_listed(items);
    views.reserve(listed ? nb::len(items) : 0);
    holder_.reserve(views.capacity());
    for_each_item(items, [&](nb::handle item) {
      const bool stays = listed || PyBytes_CheckExact(item.ptr());
      views.push_back(holder_.hold(stays ? nb::borrow(item) : to_bytes(Buffer(item))));
    });
  }

  // None of the caller's code runs between the items of a plain list or tuple. A read-only buffer proves
  // nothing, since it may be a view of a writable one.
  static bool is_listed(nb::handle items) {
    return PyList_CheckExact(items.ptr()) || PyTuple_CheckExact(items.ptr());
  }

  std::vector<View> views;

 private:
  Holder holder_;
};

// nanobind's own conversion would call a negative number one of the wrong type.
template <class Count = uint64_t>
Count to_count(nb::handle number, const char* what = "iterations") {
  const nb::object integer = checked(parking_at_exit([&] { return PyNumber_Index(number.ptr()); }));
  const uint64_t count = PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() == nullptr && std::in_range<Count>(count)) return count;
  PyErr_Clear();
  throw Error(HASHJIT_BAD_INPUT,
              std::string(what) + " must be from 0 to 2^" + std::to_string(8 * sizeof(Count)) + " - 1");
}

template <class Value>
Value load(const void* address) {
  Value value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// Reads an array of integers with no object for each. It gives up at anything else, or at a negative one.
template <class Count>
bool read_counts(nb::handle numbers, std::vector<Count>& counts) {
  if (PyObject_CheckBuffer(numbers.ptr()) == 0 || nb::hasattr(numbers, "mask")) return false;
  const Buffer array(numbers, PyBUF_RECORDS_RO);
  const Py_buffer& layout = array.layout();
  const std::string_view format = layout.format;
  if (layout.ndim != 1 || layout.strides == nullptr || format.size() != 1) return false;
  const bool is_signed = std::string_view("ilq").find(format) != format.npos;
  if (!is_signed && std::string_view("ILQ").find(format) == format.npos) return false;
  counts.resize(layout.shape[0]);
  for (Py_ssize_t i = 0; i < layout.shape[0]; ++i) {
    const uint8_t* const item = array.data() + (i * layout.strides[0]);
    counts[i] = layout.itemsize == 4 ? load<uint32_t>(item) : load<uint64_t>(item);
    if (is_signed && counts[i] >> ((8 * layout.itemsize) - 1) != 0) return false;
  }
  return true;
}

// On macOS, `size_t` is another type than `uint64_t`.
template <class Count = uint64_t>
std::vector<Count> to_counts(nb::handle numbers, const char* what) {
  std::vector<Count> counts;
  if (read_counts(numbers, counts)) return counts;
  counts.clear();
  for_each_item(numbers, [&](nb::handle number) { counts.push_back(to_count(number, what)); });
  return counts;
}

// A result of `count` items of `size` bytes may be too large even to count.
inline size_t total_size(size_t count, size_t size) {
  if (size != 0 && count > PY_SSIZE_T_MAX / size) throw std::bad_alloc();
  return count * size;
}

// New bytes that `fill` writes in place, without the GIL.
template <class Fill>
nb::bytes filled(size_t size, Fill fill) {
  if (size > PY_SSIZE_T_MAX) throw std::bad_alloc();
  nb::bytes out(nullptr, size);
  without_gil([&] { fill(std::span(reinterpret_cast<uint8_t*>(PyBytes_AsString(out.ptr())), size)); });
  return out;
}

// Puts the name of what is at fault in front of any refusal from `work`.
template <class Work>
void naming(std::string_view subject, Work work) {
  const auto named = [&](const char* cause) { return std::string(subject) + ": " + cause; };
  try {
    work();
  } catch (const Error& error) {
    throw Error(error.status(), named(error.what()));
  } catch (const nb::builtin_exception& error) {
    throw nb::builtin_exception(error.type(), named(error.what()).c_str());
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_TypeError)) throw nb::type_error(named(nb::str(error.value()).c_str()).c_str());
    if (error.matches(PyExc_ValueError))
      throw Error(HASHJIT_BAD_INPUT, named(nb::str(error.value()).c_str()));
    throw;
  }
}

inline Hash bound_to(const Hash& hash, const std::vector<Argument>& arguments) {
  size_t size = 0;
  for (const Argument& argument : arguments) size += argument.bytes.size();
  return without_gil_if_long(size, [&] { return hash.bind(arguments); });
}

// Whether `work` ended without an exception from Python. If not, that exception is left set.
template <class Work>
bool succeeds(Work work) {
  try {
    work();
    return true;
  } catch (nb::python_error& error) {
    error.restore();
    return false;
  }
}

// For the library's callbacks: takes the GIL, hears signals and does `work`. What either raises ends the
// call.
template <class Work>
void with_gil(Work work) {
  if (Released::interrupted(true, [&] { return succeeds(work); })) throw cancellation();
}

using Progress = std::optional<nb::callable>;

// Hears signals and calls `progress`: at the first report, at the last, and ten times a second between them.
inline std::function<bool(uint64_t, uint64_t)> watcher(const Progress& progress) {
  return [&progress, first = true](unsigned long long done, unsigned long long total) mutable {
    const auto report = [&] { return PyObject_CallFunction(progress->ptr(), "KK", done, total); };
    return !Released::interrupted(std::exchange(first, false) || done == total,
                                  [&] { return !progress || nb::steal(parking_at_exit(report)).is_valid(); });
  };
}

}  // namespace hashjit::python
