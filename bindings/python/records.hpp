// Binds a plain struct as a class whose fields are read-only, and which pickles as a dict of them.
#pragma once

#include <hashjit/lab.hpp>

#include "glue.hpp"

namespace hashjit::python {

// What `__reduce__` gives for a class that has `__setstate__`. Unlike `__getstate__`, it serves every
// protocol.
inline nb::tuple reduce_to_state(nb::handle self, nb::handle state) {
  return nb::make_tuple(nb::module_::import_("copyreg").attr("__newobj__"), nb::make_tuple(self.type()),
                        state);
}

template <class Record>
class RecordClass {
 public:
  RecordClass(nb::module_& module, const char* name) : type(module, name) {
    type.def("__reduce__", [fields = fields_](nb::pointer_and_handle<Record> self) {
      const nb::dict state;
      for (const Field& field : *fields) state[field.name] = field.get(*self.p);
      return reduce_to_state(self.h, state);
    });
    type.def("__setstate__", [fields = fields_](Record& self, const nb::dict& state) {
      Record record{};
      for (const Field& field : *fields) {
        // A stored pickle lacks the fields that came later.
        if (state.contains(field.name)) field.set(record, state[field.name]);
      }
      new (&self) Record(std::move(record));
    });
  }

  template <class Value, class Base>
  RecordClass& field(const char* name, Value Base::* member) {
    return field(name, member, [member](const Record& self) { return to_python(self.*member); });
  }

  // Python sees what `show` makes of the record, and a pickle holds the member itself.
  template <class Value, class Base, class Show>
  RecordClass& field(const char* name, Value Base::* member, Show show) {
    type.def_prop_ro(name, show);
    fields_->push_back({name, [member](const Record& self) { return to_python(self.*member); },
                        [member](Record& self, nb::handle value) { from_python(value, self.*member); }});
    return *this;
  }

  nb::class_<Record> type;

 private:
  struct Field {
    const char* name;
    std::function<nb::object(const Record&)> get;
    std::function<void(Record&, nb::handle)> set;
  };

  static nb::object to_python(const Digest& value) { return to_bytes(value); }
  static nb::object to_python(Pair value) {
    return call_method(enumerations(), "Pair", nb::int_(static_cast<int>(value)));
  }
  static nb::object to_python(const auto& value) { return nb::cast(value, nb::rv_policy::copy); }

  static void from_python(nb::handle object, Digest& value) { value = Digest(View(Buffer(object))); }
  static void from_python(nb::handle object, Pair& value) {
    value = static_cast<Pair>(nb::cast<int>(object.attr("value")));
  }
  template <class Value>
  static void from_python(nb::handle object, Value& value) {
    value = nb::cast<Value>(object);
  }

  std::shared_ptr<std::vector<Field>> fields_ = std::make_shared<std::vector<Field>>();
};

}  // namespace hashjit::python
