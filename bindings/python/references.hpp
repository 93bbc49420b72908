// Counts references in line, as every extension for the stable ABI of Python 3.11 does. From 3.12 on, that
// ABI's macros call Python instead, which adds a tenth to a short call. A build for it includes this first.
#pragma once

#include <Python.h>

namespace hashjit::python {

inline PyObject* add_reference(void* address) {
  auto* const object = static_cast<PyObject*>(address);
  Py_SET_REFCNT(object, Py_REFCNT(object) + 1);  // An immortal object keeps its count.
  return object;
}

inline void drop_reference(void* address) {
  auto* const object = static_cast<PyObject*>(address);
  if (Py_REFCNT(object) == 1) return Py_DECREF(object);
  Py_SET_REFCNT(object, Py_REFCNT(object) - 1);
}

inline void add_any_reference(void* address) {
  if (address != nullptr) add_reference(address);
}

inline void drop_any_reference(void* address) {
  if (address != nullptr) drop_reference(address);
}

}  // namespace hashjit::python

#undef Py_NewRef
#undef Py_INCREF
#undef Py_DECREF
#undef Py_XINCREF
#undef Py_XDECREF
#define Py_NewRef hashjit::python::add_reference
#define Py_INCREF hashjit::python::add_reference
#define Py_DECREF hashjit::python::drop_reference
#define Py_XINCREF hashjit::python::add_any_reference
#define Py_XDECREF hashjit::python::drop_any_reference
