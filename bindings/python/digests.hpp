// A column's digests, and the ways out of them: to Python, to NumPy and to Arrow.
#pragma once

#include <nanobind/ndarray.h>

#include "arrow.hpp"
#include "batches.hpp"
#include "glue.hpp"

namespace hashjit::python {

class Digests {
 public:
  // They are written to `out` if it is given. Digests in hex have `strings`, their form in Arrow.
  Digests(size_t rows, size_t digest_size, std::optional<StringKind> strings, std::unique_ptr<Buffer> out)
      : rows_(rows),
        digest_size_(digest_size),
        strings_(strings),
        out_(std::move(out)),
        own_(out_ ? nullptr : allocate(total_size(rows, digest_size))),
        nulls_(rows) {}

  // From a pickle, which holds what `state` gave.
  explicit Digests(const nb::tuple& state)
      : Digests(Buffer(state[2]).size(), to_count(state[0], "a digest's size"), std::nullopt, nullptr) {
    const Buffer bytes(state[1]), nulls(state[2]);
    const uint8_t kind = state.size() > 3 ? to_count<uint8_t>(state[3], "the kind of strings") : 0;
    detail::require(bytes.size() == rows_ * digest_size_ && nulls.size() == rows_ &&
                        kind <= static_cast<uint8_t>(StringKind::views),
                    "the pickled digests are damaged");
    if (state.size() > 3) strings_ = static_cast<StringKind>(kind);
    std::ranges::copy(bytes, own_.get());
    std::ranges::transform(nulls, nulls_.begin(), [](uint8_t flag) { return flag != 0; });
  }
  [[nodiscard]] nb::tuple state() const {
    const nb::bytes digests = to_bytes({bytes(), rows_ * digest_size_}), nulls = to_bytes(nulls_);
    if (!strings_) return nb::make_tuple(digest_size_, digests, nulls);
    return nb::make_tuple(digest_size_, digests, nulls, static_cast<int>(*strings_));
  }

  [[nodiscard]] bool is_hex() const { return strings_.has_value(); }
  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] uint8_t* bytes() const {
    return out_ ? static_cast<uint8_t*>(out_->layout().buf) : own_.get();
  }
  [[nodiscard]] uint8_t* null_flags() { return nulls_.data(); }
  [[nodiscard]] size_t null_count() const { return std::ranges::count(nulls_, 1); }

  [[nodiscard]] nb::object at(Py_ssize_t index) const {
    const size_t row = index < 0 ? rows_ + index : index;
    if (row >= rows_) throw nb::index_error("the column has no such row");
    if (nulls_[row] != 0) return nb::none();
    const View digest(bytes() + (row * digest_size_), digest_size_);
    if (!is_hex()) return to_bytes(digest);
    return nb::str(reinterpret_cast<const char*>(digest.data()), digest.size());
  }

  [[nodiscard]] auto data() const {
    return nb::ndarray<nb::memview, const uint8_t>(bytes(), {rows_, digest_size_});
  }
  [[nodiscard]] auto nulls() const {
    const void* const flags = rows_ != 0 ? nulls_.data() : static_cast<const void*>(this);
    return nb::ndarray<nb::memview, const bool>(flags, {rows_});
  }

  // An array of fixed_size_binary, or of strings. Arrow's arrays never change, so it can't share the caller's
  // `out`.
  [[nodiscard]] nb::tuple to_arrow() const {
    auto exported = std::make_unique<Exported>(own_ ? own_ : allocate(rows_ * digest_size_));
    if (!own_) std::copy_n(bytes(), rows_ * digest_size_, exported->digests.get());
    const size_t nulls = null_count();
    if (nulls != 0) {
      exported->valid.resize((rows_ + 7) / 8);
      for (size_t row = 0; row < rows_; ++row) exported->valid[row / 8] |= (nulls_[row] ^ 1) << (row % 8);
    }
    exported->buffers = {nulls != 0 ? exported->valid.data() : nullptr, exported->digests.get()};
    auto format = std::make_unique<std::string>(strings_ ? index_strings(*strings_, *exported)
                                                         : "w:" + std::to_string(digest_size_));

    ArrowArray array{};
    array.length = static_cast<int64_t>(rows_);
    array.null_count = static_cast<int64_t>(nulls);
    array.n_buffers = static_cast<int64_t>(exported->buffers.size());
    array.buffers = exported->buffers.data();
    const nb::capsule values = capsule_of(array, std::move(exported));

    ArrowSchema schema{};
    schema.format = format->c_str();
    schema.name = "";
    schema.flags = ArrowSchema::nullable;
    return nb::make_tuple(capsule_of(schema, std::move(format)), values);
  }

 private:
  struct Exported {
    explicit Exported(std::shared_ptr<uint8_t> bytes) : digests(std::move(bytes)) {}
    std::shared_ptr<uint8_t> digests, index;
    Bytes valid;
    std::vector<int64_t> data_sizes;
    std::vector<const void*> buffers;
  };

  // Adds the offsets or the views that make strings of the digests, and returns their format.
  const char* index_strings(StringKind kind, Exported& exported) const {
    if (kind == StringKind::views && digest_size_ > RowView::most_inline) {
      add_views(exported);
      return "vu";
    }
    const bool is_large = kind != StringKind::plain || rows_ * digest_size_ > INT32_MAX;
    is_large ? add_offsets<int64_t>(exported) : add_offsets<int32_t>(exported);
    return is_large ? "U" : "u";
  }

  template <class Offset>
  void add_offsets(Exported& exported) const {
    exported.index = allocate((rows_ + 1) * sizeof(Offset));
    auto* const offsets = reinterpret_cast<Offset*>(exported.index.get());
    for (size_t row = 0, rows = rows_, size = digest_size_; row <= rows; ++row)
      offsets[row] = static_cast<Offset>(row * size);
    exported.buffers.insert(exported.buffers.begin() + 1, offsets);
  }

  // A view reaches only 2 GiB into its buffer, so longer text is shown as several.
  void add_views(Exported& exported) const {
    exported.index = allocate(rows_ * sizeof(RowView));
    auto* view = reinterpret_cast<RowView*>(exported.index.get());
    exported.buffers.back() = view;
    const uint32_t size = digest_size_;
    for (size_t first = 0, most = INT32_MAX / size; first < rows_; first += most) {
      const uint8_t* const text = exported.digests.get() + (first * size);
      const uint32_t buffer = first / most, end = std::min(most, rows_ - first) * size;
      for (uint32_t start = 0; start < end; start += size)
        *view++ = {size, load<uint32_t>(text + start), buffer, start};
      exported.buffers.push_back(text);
      exported.data_sizes.push_back(end);
    }
    exported.buffers.push_back(exported.data_sizes.data());
  }

  // `storage` is what the structure points to, and lives until that is released.
  template <class Structure, class Storage>
  static nb::capsule capsule_of(const Structure& structure, std::unique_ptr<Storage> storage) {
    auto owned = std::make_unique<Owned<Structure>>();
    owned->value = structure;
    owned->value.private_data = storage.release();
    owned->value.release = [](Structure* self) {
      delete static_cast<Storage*>(self->private_data);
      self->release = nullptr;
    };
    return nb::capsule(owned.release(), Structure::capsule_name,
                       [](void* self) noexcept { delete static_cast<Owned<Structure>*>(self); });
  }

  size_t rows_, digest_size_;  // Hex has twice the size.
  std::optional<StringKind> strings_;
  std::unique_ptr<Buffer> out_;
  std::shared_ptr<uint8_t> own_;
  Bytes nulls_;  // a byte for each row
};

}  // namespace hashjit::python
