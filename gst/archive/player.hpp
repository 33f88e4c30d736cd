#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "gst/archive/player_pads.hpp"

namespace cudaintra::gst {

/// What an element gives its player.
struct PlayerSetup {
  GstElement* element;
  GstPad *picture_pad, *task_pad;
  /// Null if the programme is in files of its own.
  std::shared_ptr<PadBytes> input;
  const std::atomic<Eye>* eye;
  /// For messages, such as "this MXF file".
  const char* subject;
  /// Runs on the task. Throws Error and FlowStop.
  std::function<std::unique_ptr<archive::Programme>()> open;
};

/// Plays one programme out of an element's source pads, with its segments, seeks and rates.
class Player {
 public:
  explicit Player(PlayerSetup setup);

  [[nodiscard]] PadBytes* input() const { return setup_.input.get(); }
  [[nodiscard]] PlayerPads& pads() { return pads_; }

  /// A failure is posted.
  bool start();
  /// Forgets the programme, for another. The task must be paused.
  void reset();
  /// Ends the stream after the current frame.
  void end() { must_end_ = true; }
  bool seek(GstEvent* event);
  /// Empty if the query is not for a demuxer.
  std::optional<bool> answer(GstQuery* query);

 private:
  /// What queries and seeks need to know, from other threads.
  struct Timing {
    FrameRate rate;
    uint64_t frame_count = 0;
    bool can_seek = false;
    GstSegment segment;
    GstClockTime duration = GST_CLOCK_TIME_NONE;
  };

  [[nodiscard]] GstElement* element() const { return setup_.element; }
  [[nodiscard]] std::optional<Timing> timing() const;
  void publish_timing();
  std::optional<SeekBounds> move_bounds(const Seek& seek, GstClockTime duration);

  void iterate();
  GstFlowReturn advance();
  void open();
  void post_notes();
  void start_segment();
  void note_end_of_file();
  void pause(GstFlowReturn flow);
  void push_event(GstEvent* event, uint32_t seqnum) const;

  PlayerSetup setup_;

  // Guarded by the task pad's stream lock.
  std::unique_ptr<archive::Programme> programme_;
  std::optional<UnitReader> units_;
  PlayerPads pads_;
  Playhead playhead_;
  GstSegment segment_;
  GstSeekFlags seek_flags_ = GST_SEEK_FLAG_NONE;
  bool can_seek_ = false, needs_segment_ = true, has_warned_of_end_ = false;

  std::atomic<bool> must_end_ = false;
  std::atomic<uint32_t> seqnum_ = gst_util_seqnum_next();
  mutable std::mutex mutex_;
  /// Empty until the programme is open.
  std::optional<Timing> timing_;
  SeekBounds bounds_;
};

}  // namespace cudaintra::gst
