// Gives each kind of failure its status, and keeps its text for the thread.
#include "engine/uses/status.hpp"

#include <array>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <system_error>

#include "codegen/compile.hpp"
#include "runtime/memory.hpp"

namespace hashjit::engine {
namespace {

// The text has a fixed size, so that a lack of memory can be reported.
thread_local std::array<char, 1024> last_error;

// After `dlopen`, thread-local storage is allocated on first use, and the process exits if that fails. The
// thread that loads the library gets its own now, so that it can be told of a lack of memory later.
[[maybe_unused]] const bool storage_ready = runtime::prepare_to_throw() && (last_error.fill(0), true);

int fail(hashjit_status status, const char* cause, const char* prefix = "") {
  std::snprintf(last_error.data(), last_error.size(), "%s%s", prefix, cause);
  return status;
}

}  // namespace

int status_of_current_exception() {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return fail(HASHJIT_BAD_INPUT, error.what());
  } catch (const CheckFailed& error) {
    return fail(HASHJIT_CHECK_FAILED, error.what());
  } catch (const codegen::Unsupported& error) {
    return fail(HASHJIT_UNSUPPORTED, error.what());
  } catch (const Cancelled& error) {
    return fail(HASHJIT_CANCELLED, error.what());
  } catch (const std::bad_alloc&) {
    return fail(HASHJIT_NO_RESOURCES, "out of memory");
  } catch (const std::system_error& error) {
    return fail(HASHJIT_NO_RESOURCES, error.what());
  } catch (const std::exception& error) {
    return fail(HASHJIT_UNSUPPORTED, error.what(), "unexpected failure: ");
  } catch (...) {
    if (!std::current_exception()) throw;  // To stop `pthread_cancel`, which isn't C++, aborts the process.
    return fail(HASHJIT_CANCELLED, "a callback threw an exception");
  }
}

void require_arguments(const Hasher& hasher) {
  if (hasher.binding()) return;
  throw std::invalid_argument("this hash needs the argument '" + hasher.spec().program->needed_argument +
                              "': bind it first");
}

void deliver(std::string_view text, hashjit_write write, void* context) {
  if (required(write, "write")(context, text.data(), text.size()) != 0) {
    throw Cancelled("the write callback cancelled the call");
  }
}

Progress::Report report_to(hashjit_progress progress, void* context) {
  return [=](uint64_t done, uint64_t total) {
    if (progress(context, done, total) != 0) throw Cancelled("the progress callback cancelled the call");
  };
}

}  // namespace hashjit::engine

const char* hashjit_last_error() { return hashjit::engine::last_error.data(); }
