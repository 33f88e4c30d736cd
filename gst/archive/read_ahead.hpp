#pragma once

#include <algorithm>
#include <deque>

#include "archive/thread_pool.hpp"
#include "gst/common/debug.hpp"
#include "gst/common/input_memory.hpp"

namespace cudaintra::gst {

/// Reads the frames that a source pad is about to push: in order, on several threads, a bounded
/// distance ahead, and into the memory that the decoder would like. For the streaming thread.
template <typename Frame>
class ReadAhead {
 public:
  ReadAhead(GstPad* source, unsigned threads, const Log& log)
      : source_(source), threads_(threads), readers_(threads, log) {}

  /// How many frames are being read, or wait to be taken.
  [[nodiscard]] size_t size() const { return frames_.size(); }
  [[nodiscard]] bool wants_more() const { return size() < depth_; }

  /// `read(pool)` runs on another thread, and gives the Frame.
  template <typename Read>
  void add(Read read) {
    // A decoding bin plugs its decoder after the first frames, and may replace it.
    if (added_ % kFramesPerQuery == 0 || (!offered_ && added_ < kFramesPerQuery))
      offered_ = ask_for_input_memory(source_);
    ++added_;
    frames_.push_back(readers_.submit(
        [read = std::move(read), pool = offered_ ? offered_ : own_] { return read(*pool); }));
  }

  /// Waits for the oldest, and throws what reading it threw.
  Frame take() {
    std::future<Frame> oldest = std::move(frames_.front());
    frames_.pop_front();
    Frame frame = oldest.get();
    // The depth starts at one and doubles, so that scrubbing reads little that is thrown away.
    const size_t bytes = frame.buffer ? gst_buffer_get_size(frame.buffer.get()) : 0;
    depth_ = std::min({2 * depth_, kFramesPerThread * threads_, kMostBytes / (bytes + 1) + 1});
    return frame;
  }

  void clear() {
    readers_.cancel();
    frames_.clear();
    depth_ = 1;
  }

 private:
  static constexpr size_t kMostBytes = size_t{256} << 20;
  static constexpr size_t kFramesPerThread = 4, kFramesPerQuery = 16;

  GstPad* source_;
  unsigned threads_;
  std::shared_ptr<HostPool> offered_, own_ = std::make_shared<HostPool>();
  uint64_t added_ = 0;
  size_t depth_ = 1;
  std::deque<std::future<Frame>> frames_;
  archive::ThreadPool readers_;
};

}  // namespace cudaintra::gst
