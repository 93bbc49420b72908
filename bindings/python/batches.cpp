// Many messages in one call.
#include "batches.hpp"

#include "glue.hpp"

namespace hashjit::python {
namespace {

// Gives each message its digest, its HMAC under `key`, or `xof_size` bytes of long output.
class BatchHasher {
 public:
  explicit BatchHasher(const Hash& hash, std::optional<View> key = {}, std::optional<size_t> xof_size = {})
      : hash_(hash), key_(key), xof_size_(xof_size), output_size_(xof_size.value_or(hash.digest_size())) {}

  [[nodiscard]] size_t output_size() const { return output_size_; }

  void run(std::span<const void*> data, std::span<size_t> sizes, uint8_t* out) const {
    const hashjit_hash* const hash = hash_.handle();
    const size_t count = sizes.size();
    if (key_) {
      detail::check(
          hashjit_hmac_many(hash, key_->data(), key_->size(), data.data(), sizes.data(), count, out));
    } else if (xof_size_) {
      detail::check(hashjit_xof_many(hash, data.data(), sizes.data(), count, out, *xof_size_));
    } else {
      const Part messages = part_of(data, sizes.data());
      hash_.batch({&messages, 1}, count, {out, 0, 0, 0});
    }
  }

 private:
  const Hash& hash_;
  std::optional<View> key_;
  std::optional<size_t> xof_size_;
  size_t output_size_;
};

// Messages that wait to be hashed together. Hashing them once there are enough bounds the memory.
class Batch {
 public:
  explicit Batch(BatchHasher hasher) : hasher_(hasher) {
    holder_.reserve(first_room);
    data_.reserve(first_room);
    sizes_.reserve(first_room);
  }

  // For a message whose bytes stay as they are.
  void hold(nb::handle message) { add(holder_.hold(message)); }

  // For one that its maker may refill or resize before it gives the next.
  void copy(nb::handle message) {
    const Buffer bytes(message);
    if (bytes.size() > most_copied_bytes - copied_bytes_) {
      list(bytes);
      return flush();
    }
    copied_bytes_ += bytes.size();
    add(copies_.emplace_back(bytes.begin(), bytes.end()));
  }

  nb::list finish() {
    flush();
    return digests_;
  }

 private:
  static constexpr size_t first_room = 64, most_copied_bytes = 1 << 26;

  void list(View message) {
    data_.push_back(message.data());
    sizes_.push_back(message.size());
  }

  void add(View message) {
    list(message);
    if (sizes_.size() == most_messages) flush();
  }

  void flush() {
    const nb::bytes outputs = filled(total_size(sizes_.size(), hasher_.output_size()),
                                     [&](std::span<uint8_t> out) { hasher_.run(data_, sizes_, out.data()); });
    append_each(digests_, Buffer(outputs), sizes_.size());
    data_.clear();
    sizes_.clear();
    holder_ = {};
    copies_.clear();
    copied_bytes_ = 0;
  }

  BatchHasher hasher_;
  std::vector<const void*> data_;
  std::vector<size_t> sizes_;
  Holder holder_;
  std::vector<Bytes> copies_;
  size_t copied_bytes_ = 0;
  nb::list digests_;
};

nb::list hash_each(BatchHasher hasher, nb::handle messages) {
  const bool listed = Pieces::is_listed(messages);
  Batch batch(hasher);
  for_each_item(messages, [&](nb::handle message) {
    if (listed || PyBytes_CheckExact(message.ptr())) {
      batch.hold(message);
    } else {
      batch.copy(message);
    }
  });
  return batch.finish();
}

nb::list digest_many(const CompiledHash& hash, const nb::iterable& messages) {
  return hash_each(BatchHasher(hash), messages);
}

nb::list hmac_many(const CompiledHash& hash, nb::handle key, const nb::iterable& messages) {
  const Buffer secret(key);
  return hash_each(BatchHasher(hash, View(secret)), messages);
}

nb::list xof_many(const CompiledHash& hash, const nb::iterable& messages, nb::handle size) {
  return hash_each(BatchHasher(hash, {}, to_count(size, "size")), messages);
}

nb::list pbkdf2_many(const CompiledHash& hash, const nb::iterable& passwords, const nb::iterable& salts,
                     nb::handle iterations, nb::handle length) {
  const size_t size = to_count(length, "size");
  const Pieces secrets(passwords), spices(salts);
  const uint64_t count = to_count(iterations);
  const size_t jobs = secrets.views.size();
  detail::require(spices.views.size() == jobs, "each password needs one salt");
  const nb::bytes keys = filled(total_size(jobs, size), [&](std::span<uint8_t> out) {
    hash.pbkdf2_many(secrets.views, spices.views, count, out);
  });
  nb::list each;
  append_each(each, Buffer(keys), jobs);
  return each;
}

nb::bytes digest_fixed(const CompiledHash& hash, nb::handle data, nb::handle length) {
  const size_t size = to_count(length, "size");
  detail::require(size != 0, "size must be at least 1");
  const Buffer messages(data);
  return filled(total_size(messages.size() / size, hash.digest_size()),
                [&](std::span<uint8_t> out) { hash.digest_fixed(messages, size, out); });
}

nb::bytes digest_packed(const CompiledHash& hash, nb::handle data, nb::handle offsets) {
  const Buffer bytes(data);
  const std::vector<uint64_t> starts = to_counts(offsets, "offsets");
  return filled((starts.empty() ? 0 : starts.size() - 1) * hash.digest_size(),
                [&](std::span<uint8_t> out) { hash.digest_packed(bytes, starts, out); });
}

}  // namespace

void bind_batches(nb::class_<CompiledHash>& hash) {
  hash.def("digest_many", digest_many, "messages"_a)
      .def("digest_fixed", digest_fixed, "data"_a, "size"_a)
      .def("digest_packed", digest_packed, "data"_a, "offsets"_a)
      .def("hmac_many", hmac_many, "key"_a, "messages"_a)
      .def("xof_many", xof_many, "messages"_a, "size"_a)
      .def("pbkdf2_many", pbkdf2_many, "passwords"_a, "salts"_a, "iterations"_a, "size"_a);
}

}  // namespace hashjit::python
