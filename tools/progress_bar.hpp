#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace cudaintra::tool {

/// A line on standard error, if that is a terminal, which is redrawn a few times a second.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  [[nodiscard]] bool is_due() const;
  /// `done` of the current track's `expected` frames, which are zero if unknown.
  void draw(uint64_t done, uint64_t expected, uint64_t all_frames, std::string_view caption);
  /// Call before printing anything else.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool is_shown_ = false;
  Clock::time_point start_ = Clock::now(), drawn_{};
};

}  // namespace cudaintra::tool
