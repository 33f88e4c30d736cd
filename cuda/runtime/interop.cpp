#include "cuda/interop.hpp"

#include <deque>
#include <mutex>

#include "codec/engine/quarantine.hpp"
#include "cuda/runtime/resources.hpp"

namespace cudaintra::cuda {
namespace {

cudaEvent_t event_of(const Interop::Marker& marker) {
  return static_cast<cudaEvent_t>(marker.get());
}

class RuntimeInterop final : public Interop {
 public:
  RuntimeInterop(std::shared_ptr<Context> context, const Limits& limits)
      : context_(std::move(context)),
        pool_(std::make_shared<Pool>(context_, Pool::Kind::device, device_budget(*context_, limits),
                                     counters_)),
        stream_(make_stream(*context_, Priority::high)) {}
  ~RuntimeInterop() override { reclaim(true); }
  RuntimeInterop(const RuntimeInterop&) = delete;
  RuntimeInterop& operator=(const RuntimeInterop&) = delete;

  [[nodiscard]] Allocation allocation_of(const void* address) const override {
    const ContextGuard guard(*context_);
    const driver::PointerFacts facts = driver::describe_pointer(address);
    // Stream-ordered and virtually mapped memory belongs to a device, and to no context.
    const bool has_context = facts.context != nullptr;
    const bool is_ours =
        has_context ? facts.context == context_->handle() : facts.device == context_->device();
    return {.is_on_host = !facts.is_on_device || facts.is_managed,
            .is_on_device = facts.is_on_device || facts.is_managed,
            .is_reachable = is_ours || facts.is_managed,
            .begin = facts.begin,
            .end = facts.begin + facts.size,
            .may_continue = !has_context};
  }

  std::shared_ptr<uint8_t[]> allocate(size_t bytes) override {
    const auto block = std::make_shared<Pool::Block>();
    reclaim(false);
    try {
      *block = pool_->acquire(bytes);
    } catch (const OutOfMemory&) {
      reclaim(true);
      *block = pool_->acquire(bytes);
    }
    return {block, block->get()};
  }

  void retire(std::vector<std::shared_ptr<uint8_t[]>> blocks) noexcept override try {
    if (blocks.empty()) return;
    Event event = make_event(*context_);
    {
      const ContextGuard guard(*context_);
      driver::record_all_work(context_->handle(), event.get());
    }
    const std::lock_guard lock(mutex_);
    retired_.push_back({std::move(event), std::move(blocks)});
  } catch (const std::exception&) {
    for (auto& block : blocks) keep_forever({block, block.get()});
  }

  Marker mark(void* stream) override {
    struct Owned {
      std::shared_ptr<Context> context;
      Event event;
    };
    const auto owned = std::make_shared<Owned>(Owned{context_, make_event(*context_)});
    const ContextGuard guard(*context_);
    check(cudaEventRecord(owned->event.get(), static_cast<cudaStream_t>(stream)),
          "recording an event on the stream");
    return {owned, owned->event.get()};
  }

  Marker clear(std::span<const Rows> areas, const Marker& after) override {
    order_before(after, stream_.get());
    const ContextGuard guard(*context_);
    for (const auto& [data, pitch, row_bytes, rows] : areas) {
      check(cudaMemset2DAsync(data, pitch, 0, row_bytes, rows, stream_.get()), "clearing an image");
    }
    return mark(stream_.get());
  }

  [[nodiscard]] bool has_passed(const Marker& marker) const override {
    return cuda::has_passed(*context_, event_of(marker), "querying an event");
  }

  void wait(const Marker& marker) override {
    const ContextGuard guard(*context_);
    counters_->add(Counter::host_waits);
    check(cudaEventSynchronize(event_of(marker)), "waiting for an event");
  }

  void order_before(const Marker& marker, void* stream) override {
    const ContextGuard guard(*context_);
    check(cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), event_of(marker), 0),
          "making a stream wait");
  }

  [[nodiscard]] Counts counts() const override { return counters_->read(); }

 private:
  struct Retired {
    Event event;
    std::vector<std::shared_ptr<uint8_t[]>> blocks;
  };

  /// Gives the pool what nothing reads any more.
  void reclaim(bool waits) {
    for (;;) {
      std::unique_lock lock(mutex_);
      if (retired_.empty()) return;
      Retired oldest = std::move(retired_.front());
      retired_.pop_front();
      lock.unlock();
      const auto ask = waits ? cudaEventSynchronize : cudaEventQuery;
      if (try_in(*context_, [&] { return ask(oldest.event.get()); })) continue;
      lock.lock();
      return retired_.push_front(std::move(oldest));
    }
  }

  std::shared_ptr<Context> context_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
  std::shared_ptr<Pool> pool_;
  Stream stream_;
  std::mutex mutex_;
  /// Oldest first.
  std::deque<Retired> retired_;
};

}  // namespace

std::unique_ptr<Interop> make_interop(std::shared_ptr<Context> context, const Limits& limits) {
  return std::make_unique<RuntimeInterop>(std::move(context), limits);
}

}  // namespace cudaintra::cuda
