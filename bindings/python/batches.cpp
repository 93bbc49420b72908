// Many messages in one call.
#include "batches.hpp"

#include "glue.hpp"

namespace hashjit::python {
namespace {

bool are_equal_and_adjacent(std::span<const void*> data, std::span<size_t> sizes) {
  for (size_t i = 1; i < sizes.size(); ++i) {
    if (sizes[i] != sizes[0] || data[i] != static_cast<const uint8_t*>(data[i - 1]) + sizes[0]) return false;
  }
  return !sizes.empty();
}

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
    if (sizes_.size() == BatchHasher::most_messages) flush();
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

}  // namespace

void BatchHasher::run(std::span<const void*> data, std::span<size_t> sizes, uint8_t* out) const {
  const hashjit_hash* const hash = hash_.handle();
  const size_t count = sizes.size();
  if (key_) {
    detail::check(hashjit_hmac_many(hash, key_->data(), key_->size(), data.data(), sizes.data(), count, out));
  } else if (xof_size_) {
    detail::check(hashjit_xof_many(hash, data.data(), sizes.data(), count, out, *xof_size_));
  } else if (are_equal_and_adjacent(data, sizes)) {
    detail::check(hashjit_digest_fixed(hash, data[0], sizes[0], count, out));
  } else {
    detail::check(hashjit_digest_many(hash, data.data(), sizes.data(), count, out));
  }
}

void bind_batches(nb::class_<CompiledHash>& hash) {
  hash.def("digest_many", digest_many, "messages"_a)
      .def("digest_fixed", digest_fixed, "data"_a, "size"_a)
      .def("hmac_many", hmac_many, "key"_a, "messages"_a)
      .def("xof_many", xof_many, "messages"_a, "size"_a)
      .def("pbkdf2_many", pbkdf2_many, "passwords"_a, "salts"_a, "iterations"_a, "size"_a);
}

}  // namespace hashjit::python
