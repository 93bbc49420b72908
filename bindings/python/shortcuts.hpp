// The shortest calls, made as CPython's own methods and attributes. The interpreter has special paths for
// those, and nanobind's dispatch would cost more than a short update does.
#pragma once

#include "glue.hpp"

namespace hashjit::python {

// Sets Python's exception from the one that is being handled, as nanobind translates it.
[[gnu::cold]] inline PyObject* raise_current() {
  return PyObject_CallNoArgs(nb::cpp_function([] { throw; }).ptr());
}

// Calls a method of an object that is known to be ready, with results and exceptions as Python takes them.
template <auto method, class Self, class... Arguments>
PyObject* run_method(PyObject* object, Arguments... arguments) {
  Self& self = *nb::inst_ptr<Self>(object);
  try {
    if constexpr (std::is_void_v<decltype((self.*method)(arguments...))>) {
      (self.*method)(arguments...);
      return nb::none().release().ptr();
    } else {
      return nb::cast((self.*method)(arguments...)).release().ptr();
    }
  } catch (...) {
    return raise_current();
  }
}

// Hands a call on to a method that takes `self` as its first argument.
[[gnu::noinline]] inline PyObject* forward(nb::handle method, PyObject* self, PyObject* const* given,
                                           Py_ssize_t count, PyObject* keywords) {
  try {
    std::vector<PyObject*> all(1 + count + (keywords != nullptr ? PyTuple_Size(keywords) : 0), self);
    std::copy_n(given, all.size() - 1, all.begin() + 1);
    return PyObject_Vectorcall(method.ptr(), all.data(), 1 + count, keywords);
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

// Puts `method` in front of the one that nanobind has bound as `name`, for calls with no keyword and at most
// one argument. `absent` is that argument's default, if it has one.
template <auto method, class Self>
void add_shortcut(const nb::class_<Self>& type, const char* name, nb::handle absent = {}) {
  constexpr Py_ssize_t most = std::is_invocable_v<decltype(method), Self&, nb::handle> ? 1 : 0;
  static const nb::handle general = nb::getattr(type, name).release(), usual = absent.inc_ref();
  static const auto signature = nb::cast<std::string>(general.attr("__doc__"));
  const auto run = [](PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* keywords) {
    const nb::handle argument = count != 0 ? given[0] : usual;
    if (keywords != nullptr || count > most || (most != 0 && !argument) || !nb::inst_ready(self))
      return forward(general, self, given, count, keywords);
    if constexpr (most == 0) {
      return run_method<method, Self>(self);
    } else {
      return run_method<method, Self>(self, argument);
    }
  };
  static PyMethodDef definition{name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+run)),
                                METH_FASTCALL | METH_KEYWORDS, signature.c_str()};
  type.attr(name) = checked(PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &definition));
}

// As `def_prop_ro`.
template <auto getter, class Self>
void add_attribute(const nb::class_<Self>& type, const char* name) {
  const auto get = [](PyObject* self, void*) {
    if (!nb::inst_ready(self)) return PyErr_Format(PyExc_TypeError, "the object was never initialised");
    return run_method<getter, Self>(self);
  };
  static PyGetSetDef definition{name, get, nullptr, nullptr, nullptr};
  type.attr(name) = checked(PyDescr_NewGetSet(reinterpret_cast<PyTypeObject*>(type.ptr()), &definition));
}

}  // namespace hashjit::python
