#pragma once

#include <utility>

#include "cuda/runtime/upload.hpp"

namespace cudaintra::cuda {

/// What the frames of a bundle share: one copy to the device, and one block of memory there.
class BundleMemory {
 public:
  /// An input's place, in the upload or after it.
  struct Input {
    Slot<uint8_t> slot;
    bool is_direct = false;
  };

  /// Whether the bytes would be sent from where they lie.
  static bool goes_directly(const Context& context, Bytes bytes) {
    // Below this size, a copy of their own costs more than joining the bundle's.
    constexpr size_t kLeastDirectBytes = 256 << 10;
    return bytes.size() >= kLeastDirectBytes && is_pinned(context, bytes);
  }

  Input add_input(const Context& context, Bytes bytes) {
    if (!goes_directly(context, bytes)) return {upload.add(bytes)};
    return {direct_.emplace_back(tail.add<uint8_t>(bytes.size()), bytes).first, true};
  }

  /// Returns a copy in pinned memory that lasts as long as this, made while `meanwhile` runs.
  Bytes pin(const Resources& resources, Bytes bytes, const std::function<void()>& meanwhile) {
    uint8_t* copy = pinned_inputs_.emplace_back(resources.pinned->acquire(bytes.size())).get();
    copy_to_pinned(copy, bytes, meanwhile);
    return {copy, bytes.size()};
  }

  void stage(const Resources& resources) {
    memory_ = resources.device->acquire(upload.size() + tail.size());
    staged_ = resources.pinned->acquire(upload.size());
    upload.stage(staged_.get());
  }

  // Once it is staged.
  [[nodiscard]] uint8_t* upload_memory() const { return memory_.get(); }
  [[nodiscard]] uint8_t* tail_memory() const { return memory_.get() + upload.size(); }
  [[nodiscard]] uint8_t* find(Input input) const {
    return input.slot.in(input.is_direct ? tail_memory() : upload_memory());
  }

  void send(cudaStream_t stream) const {
    upload.send(memory_.get(), stream);
    for (const auto& [slot, bytes] : direct_)
      copy_to_device(slot.in(tail_memory()), bytes.data(), bytes.size(), stream);
  }

  /// Sends each bundle of a batch once. Its jobs' work is a `Frame`, which has a `bundle`.
  template <typename Frame>
  static void send_all(Jobs batch, cudaStream_t stream) {
    const BundleMemory* sent = nullptr;
    for (const Job* job : batch) {
      const BundleMemory* bundle = Frame::of(job).bundle.get();
      if (std::exchange(sent, bundle) != bundle) bundle->send(stream);
    }
  }

  Upload upload;
  /// What follows the upload: working memory, and inputs that are sent from where they lie.
  Layout tail;

 private:
  std::vector<std::pair<Slot<uint8_t>, Bytes>> direct_;
  std::vector<Pool::Block> pinned_inputs_;
  Pool::Block staged_, memory_;
};

}  // namespace cudaintra::cuda
