// What the C++ interface needs to call the C one: checks, tables and callbacks. None of it is public.
#pragma once

#include <hashjit/hashjit.h>

#include <exception>
#include <hashjit/values.hpp>
#include <optional>
#include <utility>

namespace hashjit::detail {

inline void check(int status) {
  if (status != HASHJIT_OK) throw Error(static_cast<hashjit_status>(status), hashjit_last_error());
}

inline void require(bool holds, const char* cause) {
  if (!holds) throw Error(HASHJIT_BAD_INPUT, cause);
}

inline bool is_product(size_t total, size_t count, size_t each) {
  const bool may_overflow = (count | each) > UINT32_MAX;  // Only then is a division worth its time.
  return count * each == total && (!may_overflow || each == 0 || total / each == count);
}

inline bool overlap(View a, View b) {
  const std::less<> before;
  return before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size()) && !a.empty() &&
         !b.empty();
}

inline std::string c_string(std::string_view text) {
  require(text.find('\0') == std::string_view::npos, "the text holds a zero byte; is it UTF-16?");
  return std::string(text);
}

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> items;
  for (size_t at = 0; at < text.size(); at += items.back().size() + 1)
    items.push_back(text.substr(at, text.find(separator, at) - at));
  return items;
}

inline std::string to_text(const Options& options) {
  std::string text = "threads=" + std::to_string(options.threads);
  if (!options.backend.empty()) text += ",backend=" + c_string(options.backend);
  if (options.lanes != 0) text += ",lanes=" + std::to_string(options.lanes);
  if (options.tuned) text += ",tuned=1";
  if (options.device != 0) text += ",device=" + std::to_string(options.device);
  if (!options.compile.empty()) text += ",compile=" + c_string(options.compile);
  return text;
}

template <class Item>
const Item* data_or_null(std::span<const Item> items) {
  return items.empty() ? nullptr : items.data();
}

inline const SszList* list_or_null(const std::optional<SszList>& list) { return list ? &*list : nullptr; }

// The leaves lie back to back. Without `sizes` each is one digest long.
inline size_t leaf_count(View leaves, std::span<const size_t> sizes, size_t digest_size) {
  const size_t count = sizes.empty() ? leaves.size() / std::max<size_t>(digest_size, 1) : sizes.size();
  size_t left = leaves.size() - (sizes.empty() ? count * digest_size : 0);
  for (const size_t size : sizes) {
    require(size <= left, "the sizes add up to more than the leaves' bytes");
    left -= size;
  }
  require(left == 0, "bytes are left over after the last leaf");
  return count;
}

// Views, as the two arrays that C takes. A few need no allocation, which costs as much as a short digest.
struct Table {
  explicit Table(std::span<const View> views)
      : many_data(views.size() > few ? views.size() : 0),
        many_sizes(many_data.size()),
        data(many_data.empty() ? few_data.data() : many_data.data(), views.size()),
        sizes(many_data.empty() ? few_sizes.data() : many_sizes.data(), views.size()) {
    std::ranges::transform(views, data.begin(), [](View view) { return view.data(); });
    std::ranges::transform(views, sizes.begin(), [](View view) { return view.size(); });
  }
  Table(const Table&) = delete;

  static constexpr size_t few = 32;
  std::array<const void*, few> few_data;
  std::array<size_t, few> few_sizes;
  std::vector<const void*> many_data;
  std::vector<size_t> many_sizes;
  std::span<const void*> data;
  std::span<size_t> sizes;
};

// One call's callbacks. What they throw cancels the call, and is thrown again once C has returned.
struct Callbacks {
  std::function<void(std::string_view)> write;
  std::function<size_t(std::span<char>)> read;
  std::function<void()> rewind;
  std::function<bool(uint64_t, uint64_t)> progress;
  std::exception_ptr thrown;

  template <class Body>
  static int guard(void* context, Body body) {
    auto& self = *static_cast<Callbacks*>(context);
    try {
      body(self);
      return 0;
    } catch (...) {
      self.thrown = std::current_exception();
      if (!self.thrown) throw;  // pthread_cancel is unwinding the thread, and stopping it aborts the process
      return 1;
    }
  }
  static int on_write(void* context, const char* text, size_t size) {
    return guard(context, [&](Callbacks& self) { self.write({text, size}); });
  }
  static int on_read(void* context, char* buffer, size_t* size) {
    return guard(context, [&](Callbacks& self) { *size = self.read({buffer, *size}); });
  }
  static int on_rewind(void* context) {
    return guard(context, [](Callbacks& self) { self.rewind(); });
  }
  static int on_progress(void* context, uint64_t done, uint64_t total) {
    bool go_on = false;
    guard(context, [&](Callbacks& self) { go_on = self.progress(done, total); });
    return go_on ? 0 : 1;
  }
  hashjit_proof_options adopt(const ProofOptions& options) {
    progress = options.progress;
    uint64_t flags = 0;
    if (options.partial) flags |= HASHJIT_PROOF_PARTIAL;
    if (options.keep_work) flags |= HASHJIT_PROOF_KEEP_WORK;
    if (options.resume) flags |= HASHJIT_PROOF_RESUME;
    return {.size = sizeof(hashjit_proof_options),
            .max_iterations = options.max_iterations,
            .progress = progress ? on_progress : nullptr,
            .context = this,
            .flags = flags,
            .seconds = options.seconds,
            .segment_seconds = options.segment_seconds};
  }
  void finish(int status) const {
    if (thrown) std::rethrow_exception(thrown);
    check(status);
  }
};

template <class Call>
std::string written_by(Call call) {
  std::string text;
  Callbacks callbacks;
  callbacks.write = [&](std::string_view piece) { text += piece; };
  callbacks.finish(call(Callbacks::on_write, &callbacks));
  return text;
}

}  // namespace hashjit::detail
