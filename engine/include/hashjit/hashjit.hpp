// hashjit's C++ interface: a header-only layer over hashjit.h, whose comments say what each call does.
//
//   const hashjit::Hash sha256 = hashjit::compile("sha256");
//   std::cout << sha256("abc").hex();
#pragma once

#include <hashjit/hashjit.h>

#include <hashjit/detail.hpp>
#include <hashjit/values.hpp>
#include <memory>
#include <optional>
#include <utility>

namespace hashjit {

// A message that arrives in pieces. A copy goes on by itself.
class Stream {
 public:
  Stream(const Stream& other) : digest_size_(other.digest_size_), state_size_(other.state_size_) {
    detail::check(hashjit_stream_copy(other.handle_, &handle_));
  }
  Stream(Stream&& other) noexcept { swap(other); }
  Stream& operator=(Stream other) noexcept {
    swap(other);
    return *this;
  }
  ~Stream() { hashjit_stream_free(handle_); }

  Stream& update(View data) {
    detail::check(hashjit_stream_update(handle_, data.data(), data.size()));
    return *this;
  }
  static void update_many(std::span<Stream* const> streams, std::span<const View> data) {
    detail::require(streams.size() == data.size(), "each stream needs one piece of data");
    const detail::Table table(data);
    detail::check(hashjit_stream_update_many(handles(streams).data(), table.data.data(), table.sizes.data(),
                                             data.size()));
  }
  void reset() { detail::check(hashjit_stream_reset(handle_)); }

  [[nodiscard]] Digest digest() const {
    Digest out(digest_size_);
    detail::check(hashjit_stream_digest(handle_, out.data()));
    return out;
  }
  void squeeze(std::span<uint8_t> out) {
    detail::check(hashjit_stream_squeeze(handle_, out.data(), out.size()));
  }
  // `out` is shared equally between the streams.
  static void squeeze_many(std::span<Stream* const> streams, std::span<uint8_t> out) {
    const size_t each = streams.empty() ? 0 : out.size() / streams.size();
    detail::require(each * streams.size() == out.size(), "the output must hold equally much for each stream");
    std::vector<uint8_t*> outs(streams.size());
    for (size_t i = 0; i < outs.size(); ++i) outs[i] = out.data() + i * each;
    detail::check(hashjit_stream_squeeze_many(handles(streams).data(), outs.data(), each, outs.size()));
  }
  [[nodiscard]] Bytes midstate() const {
    Bytes out(state_size_);
    detail::check(hashjit_stream_midstate(handle_, out.data(), out.size()));
    return out;
  }
  [[nodiscard]] Bytes export_state() const {
    Bytes saved(hashjit_stream_saved_size(handle_));
    size_t size = saved.size();
    detail::check(hashjit_stream_export(handle_, saved.data(), &size));
    return saved;
  }

 private:
  friend class Hash;
  explicit Stream(const hashjit_hash* hash)
      : digest_size_(hashjit_digest_size(hash)), state_size_(hashjit_state_size(hash)) {}
  static std::vector<hashjit_stream*> handles(std::span<Stream* const> streams) {
    std::vector<hashjit_stream*> found(streams.size());
    std::ranges::transform(streams, found.begin(), [](const Stream* stream) {
      return stream != nullptr ? stream->handle_ : nullptr;
    });
    return found;
  }
  void swap(Stream& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(digest_size_, other.digest_size_);
    std::swap(state_size_, other.state_size_);
  }

  hashjit_stream* handle_ = nullptr;
  size_t digest_size_ = 0;
  size_t state_size_ = 0;
};

// Kernels for one shape of message. Copies share them.
class Layout {
 public:
  [[nodiscard]] size_t input_size() const { return hashjit_layout_input_size(handle_.get()); }
  [[nodiscard]] size_t midstate_size() const { return hashjit_layout_midstate_size(handle_.get()); }

  // A copy that holds the bytes of the layout's `secret` items, and wipes them when its last copy goes.
  [[nodiscard]] Layout with_secret(View secret) const {
    hashjit_layout* layout = nullptr;
    detail::check(hashjit_layout_with_secret(handle_.get(), secret.data(), secret.size(), &layout));
    return {layout, digest_size_};
  }

  // There is one job for each digest that `out` or `values` holds.
  void digest(const Jobs& jobs, std::span<uint8_t> out) const {
    detail::check(hashjit_layout_digest(handle_.get(), jobs.midstates.data(), jobs.inputs.data(),
                                        detail::data_or_null(jobs.counters), count(jobs, out), out.data()));
  }
  void chain(const Jobs& jobs, std::span<uint8_t> values, std::span<const uint64_t> iterations) const {
    detail::require(count(jobs, values) == iterations.size(), "each value needs one iteration count");
    detail::check(hashjit_layout_chain(handle_.get(), jobs.midstates.data(), jobs.inputs.data(),
                                       detail::data_or_null(jobs.counters), values.data(), iterations.data(),
                                       iterations.size()));
  }
  // The lowest counter whose digest equals the target in the bits of the mask, if there is one.
  [[nodiscard]] std::optional<uint64_t> search(const Search& wanted) const {
    detail::require(wanted.mask.size() == digest_size_ && wanted.target.size() == digest_size_,
                    "the mask and the target must each be one digest long");
    (void)count({wanted.midstates, wanted.input}, wanted.mask);
    uint64_t counter = 0;
    int found = 0;
    detail::check(hashjit_layout_search(handle_.get(), wanted.midstates.data(), wanted.input.data(),
                                        wanted.first, wanted.count, wanted.mask.data(), wanted.target.data(),
                                        &counter, &found));
    return found != 0 ? std::optional(counter) : std::nullopt;
  }

 private:
  friend class Hash;
  Layout(hashjit_layout* handle, size_t digest_size)
      : handle_(handle, hashjit_layout_free), digest_size_(digest_size) {}
  [[nodiscard]] size_t count(const Jobs& jobs, View digests) const {
    const size_t count = digests.size() / digest_size_;
    detail::require(digests.size() % digest_size_ == 0, "the output must hold whole digests");
    detail::require(jobs.midstates.size() == midstate_size(), "the midstates' size doesn't fit the layout");
    detail::require(detail::is_product(jobs.inputs.size(), count, input_size()), "each job needs one input");
    detail::require(jobs.counters.empty() || jobs.counters.size() == count, "each job needs one counter");
    return count;
  }

  std::shared_ptr<hashjit_layout> handle_;
  size_t digest_size_;
};

// A Merkle tree that keeps its nodes. It can be moved, and not copied.
class MerkleTree {
 public:
  [[nodiscard]] Digest root() const {
    Digest out(digest_size_);
    detail::check(hashjit_merkle_tree_root(handle_.get(), out.data()));
    return out;
  }
  // The leaf's inclusion proof, for Hash::merkle_verify.
  [[nodiscard]] Bytes path(size_t index) const {
    Bytes siblings(HASHJIT_MAX_PATH_DIGESTS * digest_size_);
    size_t size = siblings.size();
    detail::check(hashjit_merkle_tree_path(handle_.get(), index, siblings.data(), &size));
    siblings.resize(size);
    return siblings;
  }
  void update(size_t index, View leaf) {
    detail::check(hashjit_merkle_tree_update(handle_.get(), index, leaf.data(), leaf.size()));
  }

 private:
  friend class Hash;
  MerkleTree(hashjit_merkle_tree* handle, size_t digest_size)
      : handle_(handle, hashjit_merkle_tree_free), digest_size_(digest_size) {}

  std::unique_ptr<hashjit_merkle_tree, void (*)(hashjit_merkle_tree*)> handle_;
  size_t digest_size_;
};

// A compiled hash function. Copies share its kernels, and any number of threads may use it.
class Hash {
 public:
  // Takes over a handle from hashjit_compile.
  explicit Hash(hashjit_hash* handle) : handle_(handle, hashjit_free) {}
  [[nodiscard]] const hashjit_hash* handle() const { return handle_.get(); }

  [[nodiscard]] std::string spec() const { return hashjit_spec(handle()); }
  [[nodiscard]] size_t digest_size() const { return hashjit_digest_size(handle()); }
  [[nodiscard]] size_t block_size() const { return hashjit_block_size(handle()); }
  [[nodiscard]] size_t state_size() const { return hashjit_state_size(handle()); }
  // The same hash, but its long calls ask `progress`, which returns false, or throws, to cancel.
  [[nodiscard]] Hash with_progress(std::function<bool(uint64_t done, uint64_t total)> progress) const {
    using Function = decltype(progress);
    const auto ask = [](void* context, uint64_t done, uint64_t total) {
      detail::Callbacks callbacks;  // Threads share the function, so what it throws has no place to wait.
      callbacks.progress = std::cref(*static_cast<Function*>(context));
      return detail::Callbacks::on_progress(&callbacks, done, total);
    };
    const auto release = [](void* context) { delete static_cast<Function*>(context); };
    hashjit_hash* watched = nullptr;
    detail::check(hashjit_with_progress(handle(), ask, new Function(std::move(progress)), release, &watched));
    return Hash(watched);
  }
  // An ordinary hash that holds these bytes, as in `bind({{"key", key}})`, and wipes them when its last copy
  // goes.
  [[nodiscard]] Hash bind(const std::vector<Argument>& arguments) const {
    std::vector<hashjit_argument> plain;
    for (const auto& [name, bytes] : arguments) plain.push_back({name, bytes.data(), bytes.size()});
    hashjit_hash* bound = nullptr;
    detail::check(hashjit_bind(handle(), plain.data(), plain.size(), &bound));
    return Hash(bound);
  }
  // An empty `shape` stands for the usual ones.
  [[nodiscard]] std::string explain(std::string_view shape = {}, Format format = Format::text) const {
    const std::string name = detail::c_string(shape);
    return detail::written_by([&](hashjit_write write, void* context) {
      return hashjit_explain(handle(), name.empty() ? nullptr : name.c_str(),
                             static_cast<hashjit_format>(format), write, context);
    });
  }

  [[nodiscard]] Digest operator()(View data) const {
    Digest out(digest_size());
    detail::check(hashjit_digest(handle(), data.data(), data.size(), out.data()));
    return out;
  }
  // Message i is piece i of each part, in turn.
  void batch(std::span<const Part> parts, size_t count, const Output& out) const {
    static_assert(sizeof(Part) == sizeof(hashjit_part));
    detail::check(hashjit_batch(handle(), parts.data(), parts.size(), count, &out));
  }
  void digest_many(std::span<const View> messages, std::span<uint8_t> out) const {
    in_tables(messages, out, [&](const detail::Table& table, uint8_t* digests) {
      return hashjit_digest_many(handle(), table.data.data(), table.sizes.data(), table.sizes.size(),
                                 digests);
    });
  }
  // Message i is data[offsets[i]] up to data[offsets[i + 1]].
  void digest_packed(View data, std::span<const uint64_t> offsets, std::span<uint8_t> out) const {
    const size_t count = offsets.empty() ? 0 : offsets.size() - 1;
    detail::require(offsets.empty() || offsets.back() <= data.size(), "the last offset is beyond the data");
    require_digests(out, count);
    detail::check(hashjit_digest_packed(handle(), data.data(), offsets.data(), count, out.data()));
  }
  // `data` is messages of `size` bytes, one for each digest that `out` holds.
  void digest_fixed(View data, size_t size, std::span<uint8_t> out) const {
    const size_t count = size == 0 ? out.size() / std::max<size_t>(digest_size(), 1) : data.size() / size;
    detail::require(detail::is_product(data.size(), count, size), "the data must hold whole messages");
    require_digests(out, count);
    detail::check(hashjit_digest_fixed(handle(), data.data(), size, count, out.data()));
  }
  void xof(View data, std::span<uint8_t> out) const {
    detail::check(hashjit_xof(handle(), data.data(), data.size(), out.data(), out.size()));
  }
  // `out` is shared equally between the messages.
  void xof_many(std::span<const View> messages, std::span<uint8_t> out) const {
    const size_t each = messages.empty() ? 0 : out.size() / messages.size();
    detail::require(each * messages.size() == out.size(),
                    "the output must hold equally much for each message");
    const detail::Table table(messages);
    detail::check(
        hashjit_xof_many(handle(), table.data.data(), table.sizes.data(), messages.size(), out.data(), each));
  }
  void chain(std::span<uint8_t> values, std::span<const uint64_t> iterations) const {
    require_digests(values, iterations.size());
    detail::check(hashjit_chain(handle(), values.data(), iterations.data(), iterations.size()));
  }
  [[nodiscard]] Digest chain(View value, uint64_t iterations) const {
    Digest out(value);
    chain(std::span(out.data(), out.size()), std::span(&iterations, 1));
    return out;
  }
  void compress(std::span<uint8_t> state, View blocks) const {
    detail::require(state.size() == state_size() && !state.empty(), "the state must hold every state word");
    detail::require(blocks.size() % block_size() == 0, "the data must be whole blocks");
    detail::check(
        hashjit_compress(handle(), state.data(), state.size(), blocks.data(), blocks.size() / block_size()));
  }
  // The states lie back to back, and `blocks` is shared equally between them.
  void compress_many(std::span<uint8_t> states, View blocks) const {
    const size_t count = states.size() / std::max<size_t>(state_size(), 1);
    const size_t each = count == 0 ? 0 : blocks.size() / count / block_size();
    detail::require(count * state_size() == states.size(), "the states must be whole");
    detail::require(count * each * block_size() == blocks.size(),
                    "each state needs equally many whole blocks");
    detail::check(hashjit_compress_many(handle(), states.data(), state_size(), blocks.data(), each, count));
  }

  [[nodiscard]] Digest hmac(View key, View data) const {
    Digest out(digest_size());
    detail::check(hashjit_hmac(handle(), key.data(), key.size(), data.data(), data.size(), out.data()));
    return out;
  }
  void hmac_many(View key, std::span<const View> messages, std::span<uint8_t> out) const {
    detail::require(!detail::overlap(key, out), "out overlaps the key");
    in_tables(messages, out, [&](const detail::Table& table, uint8_t* digests) {
      return hashjit_hmac_many(handle(), key.data(), key.size(), table.data.data(), table.sizes.data(),
                               table.sizes.size(), digests);
    });
  }
  void pbkdf2(View password, View salt, uint64_t iterations, std::span<uint8_t> out) const {
    detail::check(hashjit_pbkdf2(handle(), password.data(), password.size(), salt.data(), salt.size(),
                                 iterations, out.data(), out.size()));
  }
  // `out` is shared equally between the passwords.
  void pbkdf2_many(std::span<const View> passwords, std::span<const View> salts, uint64_t iterations,
                   std::span<uint8_t> out) const {
    const size_t count = passwords.size();
    const size_t each = count == 0 ? 0 : out.size() / count;
    detail::require(salts.size() == count, "each password needs one salt");
    detail::require(each * count == out.size(), "the output must hold equally long keys");
    const detail::Table password(passwords);
    const detail::Table salt(salts);
    detail::check(hashjit_pbkdf2_many(handle(), password.data.data(), password.sizes.data(), salt.data.data(),
                                      salt.sizes.data(), count, iterations, out.data(), each));
  }

  [[nodiscard]] Stream stream() const {
    Stream stream(handle());
    detail::check(hashjit_stream_new(handle(), &stream.handle_));
    return stream;
  }
  [[nodiscard]] Stream hmac_stream(View key) const {
    Stream stream(handle());
    detail::check(hashjit_stream_new_hmac(handle(), key.data(), key.size(), &stream.handle_));
    return stream;
  }
  [[nodiscard]] Stream import_state(View saved) const {
    Stream stream(handle());
    detail::check(hashjit_stream_import(handle(), saved.data(), saved.size(), &stream.handle_));
    return stream;
  }

  [[nodiscard]] Layout layout(std::string_view text) const {
    hashjit_layout* layout = nullptr;
    detail::check(hashjit_layout_compile(handle(), detail::c_string(text).c_str(), &layout));
    return {layout, digest_size()};
  }

  // In each of these the leaves lie back to back. Without `sizes` each is one digest long.
  [[nodiscard]] Digest merkle_root(Tree tree, View leaves, std::span<const size_t> sizes = {},
                                   const std::optional<SszList>& list = {}) const {
    const size_t count = detail::leaf_count(leaves, sizes, digest_size());
    Digest out(digest_size());
    detail::check(hashjit_merkle_roots(handle(), static_cast<hashjit_tree>(tree), leaves.data(),
                                       detail::data_or_null(sizes), &count, detail::list_or_null(list), 1,
                                       out.data()));
    return out;
  }
  // Tree i has counts[i] leaves.
  void merkle_roots(Tree tree, View leaves, std::span<const size_t> counts, std::span<uint8_t> out,
                    std::span<const size_t> sizes = {}, std::span<const SszList> lists = {}) const {
    size_t left = detail::leaf_count(leaves, sizes, digest_size());
    for (const size_t count : counts) {
      detail::require(count <= left, "the counts add up to more than the leaves");
      left -= count;
    }
    detail::require(left == 0, "leaves are left over after the last tree");
    detail::require(lists.empty() || lists.size() == counts.size(), "each tree needs one list");
    require_digests(out, counts.size());
    detail::check(hashjit_merkle_roots(handle(), static_cast<hashjit_tree>(tree), leaves.data(),
                                       detail::data_or_null(sizes), counts.data(),
                                       detail::data_or_null(lists), counts.size(), out.data()));
  }
  [[nodiscard]] MerkleTree merkle_tree(Tree tree, View leaves, std::span<const size_t> sizes = {},
                                       const std::optional<SszList>& list = {}) const {
    hashjit_merkle_tree* merkle = nullptr;
    detail::check(hashjit_merkle_tree_new(
        handle(), static_cast<hashjit_tree>(tree), leaves.data(), detail::data_or_null(sizes),
        detail::leaf_count(leaves, sizes, digest_size()), detail::list_or_null(list), &merkle));
    return {merkle, digest_size()};
  }
  // Whether `path` shows that `leaf` is number `index`, from 0, of `count` under `root`.
  [[nodiscard]] bool merkle_verify(Tree tree, View root, View leaf, uint64_t index, uint64_t count, View path,
                                   const std::optional<SszList>& list = {}) const {
    require_digest(root, "the root");
    const int status = hashjit_merkle_verify(handle(), static_cast<hashjit_tree>(tree), root.data(),
                                             leaf.data(), leaf.size(), index, count, path.data(), path.size(),
                                             detail::list_or_null(list));
    if (status != HASHJIT_CHECK_FAILED) detail::check(status);
    return status == HASHJIT_OK;
  }

  void prove_to(std::function<void(std::string_view)> write, View start, uint64_t iterations,
                uint64_t segments, const ProofOptions& options = {}) const {
    require_digest(start, "the start");
    detail::Callbacks callbacks;
    callbacks.write = std::move(write);
    const hashjit_proof_options adopted = callbacks.adopt(options);
    callbacks.finish(hashjit_prove(handle(), start.data(), iterations, segments, &adopted,
                                   detail::Callbacks::on_write, &callbacks));
  }
  [[nodiscard]] std::string prove(View start, uint64_t iterations, uint64_t segments,
                                  const ProofOptions& options = {}) const {
    std::string text;
    prove_to([&](std::string_view piece) { text += piece; }, start, iterations, segments, options);
    return text;
  }
  ProofResult verify(std::string_view text, const ProofOptions& options = {}) const {
    detail::Callbacks callbacks;
    return verified(callbacks, options, [&](auto* adopted, auto* result) {
      return hashjit_verify(handle(), text.data(), text.size(), adopted, result);
    });
  }
  // `read` returns the bytes that it read, and 0 at the end. `rewind` is empty for a pipe.
  ProofResult verify_from(std::function<size_t(std::span<char>)> read, std::function<void()> rewind,
                          const ProofOptions& options = {}) const {
    detail::Callbacks callbacks;
    callbacks.read = std::move(read);
    callbacks.rewind = std::move(rewind);
    return verified(callbacks, options, [&](auto* adopted, auto* result) {
      return hashjit_verify_from(handle(), detail::Callbacks::on_read,
                                 callbacks.rewind ? detail::Callbacks::on_rewind : nullptr, &callbacks,
                                 adopted, result);
    });
  }
  [[nodiscard]] ProofClaim scan_proof(std::function<size_t(std::span<char>)> read) const {
    detail::Callbacks callbacks;
    callbacks.read = std::move(read);
    const ProofResult claim = verified(callbacks, {}, [&](auto*, auto* result) {
      return hashjit_scan_proof(handle(), detail::Callbacks::on_read, &callbacks, result);
    });
    return {claim.start, claim.end, claim.iterations, claim.segments, claim.finished, claim.resume_at};
  }
  ProofResult verify_segments(View start, std::span<const ProofSegment> segments,
                              const ProofOptions& options = {}) const {
    require_digest(start, "the start");
    std::vector<uint64_t> iterations;
    Bytes checkpoints;
    std::vector<const uint8_t*> mixins;
    for (const ProofSegment& segment : segments) {
      const bool mixed = segment.mixin.size() != 0;
      require_digest(segment.checkpoint, "a checkpoint");
      if (mixed) require_digest(segment.mixin, "a mixin");
      iterations.push_back(segment.iterations);
      checkpoints.insert(checkpoints.end(), segment.checkpoint.begin(), segment.checkpoint.end());
      mixins.push_back(mixed ? segment.mixin.data() : nullptr);
    }
    detail::Callbacks callbacks;
    return verified(callbacks, options, [&](auto* adopted, auto* result) {
      return hashjit_verify_segments(handle(), start.data(), iterations.data(), checkpoints.data(),
                                     mixins.data(), segments.size(), adopted, result);
    });
  }

 private:
  void require_digests(View bytes, size_t count) const {
    detail::require(detail::is_product(bytes.size(), count, digest_size()),
                    "the output must hold one digest for each job");
  }
  void require_digest(View bytes, const char* what) const {
    if (bytes.size() == digest_size()) return;
    throw Error(HASHJIT_BAD_INPUT, std::string(what) + " has " + std::to_string(bytes.size()) +
                                       " bytes, and a digest has " + std::to_string(digest_size()));
  }
  // Gives `call` the messages a slice at a time, which bounds the table's memory.
  template <class Call>
  void in_tables(std::span<const View> messages, std::span<uint8_t> out, Call call) const {
    require_digests(out, messages.size());
    constexpr size_t slice = 65536;
    // C sees only one slice, whose digests might land on the messages of another.
    for (size_t i = 0; messages.size() > slice && i < messages.size(); ++i)
      detail::require(!detail::overlap(messages[i], out), "out overlaps the data");
    for (size_t at = 0; at < messages.size(); at += slice) {
      const detail::Table table(messages.subspan(at, std::min(slice, messages.size() - at)));
      detail::check(call(table, &out[at * digest_size()]));
    }
  }
  template <class Call>
  ProofResult verified(detail::Callbacks& callbacks, const ProofOptions& options, Call call) const {
    const hashjit_proof_options adopted = callbacks.adopt(options);
    hashjit_proof_result result{};
    result.size = sizeof result;
    const int status = call(&adopted, &result);
    callbacks.finish(result.bad_segment != 0 ? HASHJIT_OK : status);
    return {.spec = result.spec,
            .start = Digest(View(result.start, digest_size())),
            .end = Digest(View(result.end, digest_size())),
            .iterations = result.iterations,
            .segments = result.segments,
            .bad_segment = result.bad_segment,
            .bad_line = result.bad_line,
            .finished = result.finished != 0,
            .resume_at = result.resume_at};
  }

  std::shared_ptr<hashjit_hash> handle_;
};

// `spec` is inline text, TOML or a program.
inline Hash compile(std::string_view spec, const Options& options = {}) {
  hashjit_hash* handle = nullptr;
  detail::check(hashjit_compile(detail::c_string(spec).c_str(), detail::to_text(options).c_str(), &handle));
  return Hash(handle);
}

inline std::string version() { return hashjit_version(); }

// The backends that run on this machine.
inline std::vector<std::string> backends() {
  return detail::split(detail::written_by(hashjit_backends), ',');
}

// The OpenCL devices, GPUs first. Throws where there is none.
inline std::vector<std::string> devices() { return detail::split(detail::written_by(hashjit_devices), '\n'); }

}  // namespace hashjit
