// Many messages in one call.
#include "batches.hpp"

#include "glue.hpp"

namespace hashjit::python {
namespace {

// A slice holds enough shorter messages to fill the lanes. Longer ones are cut up themselves.
constexpr size_t long_message_size = 1 << 18;

bool are_equal_and_adjacent(std::span<const void*> data, std::span<size_t> sizes) {
  for (size_t i = 1; i < sizes.size(); ++i) {
    if (sizes[i] != sizes[0] || data[i] != static_cast<const uint8_t*>(data[i - 1]) + sizes[0]) return false;
  }
  return !sizes.empty();
}

// Messages that wait to be hashed together. Hashing them once there are enough bounds the memory.
class Batch {
 public:
  explicit Batch(BatchHasher hasher) : hasher_(hasher) {}

  // For a message whose bytes stay as they are.
  void hold(nb::handle message) { add(held_.emplace_back(message)); }

  // For one that its maker may refill or resize before it gives the next.
  void copy(nb::handle message) {
    const Buffer bytes(message);
    if (bytes.size() > most_copied_bytes - copied_bytes_) {
      messages_.emplace_back(bytes);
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
  static constexpr size_t most_copied_bytes = 1 << 26;

  void add(View message) {
    messages_.push_back(message);
    if (messages_.size() == BatchHasher::most_messages) flush();
  }

  void flush() {
    const nb::bytes outputs =
        filled(total_size(messages_.size(), hasher_.output_size()), [&](std::span<uint8_t> out) {
          detail::Table table(messages_);
          hasher_.run(table.data, table.sizes, out.data());
        });
    append_each(digests_, Buffer(outputs), messages_.size());
    messages_.clear();
    held_.clear();
    copies_.clear();
    copied_bytes_ = 0;
  }

  BatchHasher hasher_;
  std::vector<View> messages_;
  std::deque<Buffer> held_;
  std::deque<Bytes> copies_;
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
  // The library hears signals within a job's iterations, so slices count only the bytes around those.
  uint64_t blocks = 0;
  for (size_t i = 0; i < jobs; ++i) blocks += blocks_in(secrets.views[i].size() + spices.views[i].size());
  const nb::bytes keys = filled(total_size(jobs, size), [&](std::span<uint8_t> out) {
    in_slices(jobs, blocks_in(size) + (blocks / std::max<size_t>(jobs, 1)), [&](size_t first, size_t some) {
      hash.pbkdf2_many(std::span(secrets.views).subspan(first, some),
                       std::span(spices.views).subspan(first, some), count,
                       out.subspan(first * size, some * size));
    });
  });
  nb::list each;
  append_each(each, Buffer(keys), jobs);
  return each;
}

nb::bytes digest_fixed(const CompiledHash& hash, nb::handle data, nb::handle length) {
  const size_t size = to_count(length, "size");
  detail::require(size != 0, "size must be at least 1");
  const Buffer buffer(data);
  const View messages(buffer);
  detail::require(messages.size() % size == 0, "the data must hold whole messages");
  const size_t digest_size = hash.digest_size();
  return filled(total_size(messages.size() / size, digest_size), [&](std::span<uint8_t> out) {
    if (size > long_message_size && messages.size() > first_slice_size) {
      std::vector<View> each;
      for (size_t at = 0; at < messages.size(); at += size) each.emplace_back(messages.subspan(at, size));
      detail::Table table(each);
      return BatchHasher(hash).run(table.data, table.sizes, out.data());
    }
    in_slices(messages.size() / size, blocks_in(size), [&](size_t first, size_t count) {
      hash.digest_fixed(messages.subspan(first * size, count * size), size,
                        out.subspan(first * digest_size, count * digest_size));
    });
  });
}

}  // namespace

void BatchHasher::run(std::span<const void*> data, std::span<size_t> sizes, uint8_t* out) {
  // An empty message stands in for each long one, whose output is written afterwards.
  std::vector<size_t> long_places;
  std::vector<View> long_messages;
  const bool long_output = output_size() > long_message_size;
  const uint64_t output_blocks = output_size() / nominal_block_size;
  size_t first = 0;
  do {
    size_t end = first;
    uint64_t blocks = 0;
    for (const uint64_t room = pace_.items(1); end < sizes.size() && blocks < room; ++end) {
      if (sizes[end] > long_message_size || long_output) [[unlikely]] {
        long_places.push_back(end);
        long_messages.emplace_back(data[end], std::exchange(sizes[end], 0));
      }
      blocks += blocks_in(sizes[end]) + output_blocks;
    }
    // Even with no messages, the library says whether the hash can serve.
    const size_t count = long_output ? 0 : end - first;
    pace_.run(blocks, [&] {
      run_slice(data.subspan(first, count), sizes.subspan(first, count), out + (first * output_size()));
    });
    first = end;
  } while (first < sizes.size());
  if (!long_places.empty()) run_long(std::move(long_messages), long_places, out);
}

void BatchHasher::run_slice(std::span<const void*> data, std::span<size_t> sizes, uint8_t* out) const {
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

void BatchHasher::run_long(std::vector<View> messages, std::span<const size_t> places, uint8_t* out) const {
  std::vector<Stream> owned(places.size(), key_ ? hash_.hmac_stream(*key_) : hash_.stream());
  std::vector<Stream*> streams;
  for (Stream& stream : owned) streams.push_back(&stream);
  update_in_turns(streams, std::move(messages));
  for (size_t i = 0; i < places.size(); ++i) {
    const std::span output(out + (places[i] * output_size()), output_size());
    if (xof_size_) {
      squeeze_in_slices(owned[i], output);
    } else {
      std::ranges::copy(owned[i].digest(), output.begin());
    }
    hear_signals();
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
