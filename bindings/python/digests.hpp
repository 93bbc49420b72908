// A column's digests, and the ways out of them: to Python, to NumPy and to Arrow.
#pragma once

#include <nanobind/ndarray.h>
#include <sys/mman.h>

#include "arrow.hpp"
#include "glue.hpp"

namespace hashjit::python {

// Memory that isn't zeroed. Its last owner may be an Arrow array, which frees it with no GIL.
inline std::shared_ptr<uint8_t> allocate(size_t size) {
  // Fresh pages of 4 KiB take about as long to fault in as to fill with digests, so ask for huge ones.
  constexpr size_t huge_page_size = 1 << 21, arrow_alignment = 64;
  const bool huge = size >= 2 * huge_page_size;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page_size : arrow_alignment, size + 1) != 0) throw std::bad_alloc();
  if (huge) madvise(memory, size, MADV_HUGEPAGE);
  return {static_cast<uint8_t*>(memory), std::free};
}

class Digests {
 public:
  // They are written to `out` if it is given.
  Digests(size_t rows, size_t digest_size, std::unique_ptr<Buffer> out)
      : rows_(rows),
        digest_size_(digest_size),
        out_(std::move(out)),
        own_(out_ ? nullptr : allocate(total_size(rows, digest_size))),
        nulls_(rows) {}

  // From a pickle, which holds what `state` gave.
  Digests(size_t digest_size, View bytes, View nulls) : Digests(nulls.size(), digest_size, nullptr) {
    detail::require(detail::is_product(bytes.size(), rows_, digest_size), "the pickled digests are damaged");
    std::ranges::copy(bytes, own_.get());
    std::ranges::transform(nulls, nulls_.begin(), [](uint8_t flag) { return flag != 0; });
  }
  [[nodiscard]] nb::tuple state() const {
    return nb::make_tuple(digest_size_, to_bytes({bytes(), rows_ * digest_size_}), to_bytes(nulls_));
  }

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
    return to_bytes({bytes() + (row * digest_size_), digest_size_});
  }

  [[nodiscard]] auto data() const {
    return nb::ndarray<nb::memview, const uint8_t>(bytes(), {rows_, digest_size_});
  }
  [[nodiscard]] auto nulls() const {
    const void* const flags = rows_ != 0 ? nulls_.data() : static_cast<const void*>(this);
    return nb::ndarray<nb::memview, const bool>(flags, {rows_});
  }

  // A fixed_size_binary array. Arrow's arrays never change, so it can't share the caller's `out`.
  [[nodiscard]] nb::tuple to_arrow() const {
    auto exported = std::make_unique<Exported>(own_ ? own_ : allocate(rows_ * digest_size_));
    if (!own_) std::copy_n(bytes(), rows_ * digest_size_, exported->digests.get());
    const size_t nulls = null_count();
    if (nulls != 0) {
      exported->valid.resize((rows_ + 7) / 8);
      for (size_t row = 0; row < rows_; ++row) exported->valid[row / 8] |= (nulls_[row] ^ 1) << (row % 8);
    }
    exported->buffers = {nulls != 0 ? exported->valid.data() : nullptr, exported->digests.get()};

    ArrowArray array{};
    array.length = static_cast<int64_t>(rows_);
    array.null_count = static_cast<int64_t>(nulls);
    array.n_buffers = 2;
    array.buffers = exported->buffers.data();
    const nb::capsule values = capsule_of(array, std::move(exported));

    auto format = std::make_unique<std::string>("w:" + std::to_string(digest_size_));
    ArrowSchema schema{};
    schema.format = format->c_str();
    schema.name = "";
    schema.flags = ArrowSchema::nullable;
    return nb::make_tuple(capsule_of(schema, std::move(format)), values);
  }

 private:
  struct Exported {
    explicit Exported(std::shared_ptr<uint8_t> bytes) : digests(std::move(bytes)) {}
    std::shared_ptr<uint8_t> digests;
    Bytes valid;
    std::array<const void*, 2> buffers{};
  };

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

  size_t rows_, digest_size_;
  std::unique_ptr<Buffer> out_;
  std::shared_ptr<uint8_t> own_;
  Bytes nulls_;  // a byte for each row
};

}  // namespace hashjit::python
