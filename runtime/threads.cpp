// Starts every thread or none, and joins them all whatever is thrown.
#include "runtime/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace hashjit::runtime {
namespace {

class Crew {
 public:
  explicit Crew(const std::function<void()>& work) : work_(work) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    open_gate(Gate::dismissed);
    for (std::thread& thread : threads_) thread.join();
  }

  void start(unsigned helpers) {
    try {
      while (threads_.size() < helpers) threads_.emplace_back([this] { help(); });
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), "can't start a thread");
    }
    open_gate(Gate::working);
  }

  void wait(const std::function<void()>& meanwhile) {
    constexpr std::chrono::milliseconds pause(50);
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, pause, [this] { return ended_ == threads_.size(); })) {
      lock.unlock();
      if (meanwhile) meanwhile();
      lock.lock();
    }
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  enum class Gate : uint8_t { shut, working, dismissed };

  void open_gate(Gate gate) {
    const std::lock_guard lock(mutex_);
    gate_ = gate;
    changed_.notify_all();
  }

  void help() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return gate_ != Gate::shut; });
    if (gate_ == Gate::dismissed) return;
    lock.unlock();
    std::exception_ptr thrown;
    try {
      work_();
    } catch (...) {
      thrown = std::current_exception();
    }
    lock.lock();
    if (!thrown_) thrown_ = thrown;
    ++ended_;
    changed_.notify_all();
  }

  const std::function<void()>& work_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Gate gate_ = Gate::shut;
  size_t ended_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace

unsigned core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

void run_on_threads(unsigned threads, const std::function<void()>& work,
                    const std::function<void()>& while_waiting) {
  Crew crew(work);
  crew.start(threads - 1);
  work();
  crew.wait(while_waiting);
}

}  // namespace hashjit::runtime
