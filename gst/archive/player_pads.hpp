#pragma once

#include <mutex>

#include "gst/archive/stream_writers.hpp"

namespace cudaintra::gst {

/// A player's source pads. The picture's is the element's own, and the others come with the
/// programme.
class PlayerPads {
 public:
  PlayerPads(GstElement* element, GstPad* picture) : element_(element), picture_(picture) {}

  /// Adds the pads, starts their streams, and announces them. It keeps the pads of an earlier
  /// programme that this one has too. The info must last until `forget`.
  void open(const archive::ProgrammeInfo& info);
  void forget() { streams_.clear(); }
  void start_segment(const archive::ProgrammeInfo& info, const GstSegment& segment,
                     uint32_t seqnum);
  /// Not an error while any pad is linked.
  GstFlowReturn write(ReadUnit& unit, const StreamWriter::Moment& moment,
                      const GstSegment& segment);

  // For any thread.

  /// True if any pad took it.
  bool push_event(const Ref<GstEvent>& event) const;
  /// Releases a thread that waits in one of the added pads, and lets no more be added.
  void deactivate();
  /// Once that thread has ended.
  void remove() { remove_all_but({}); }

 private:
  struct Plan;
  struct Stream {
    GstPad* pad;
    std::unique_ptr<StreamWriter> writer;
    Ref<GstTagList> tags;
  };

  std::vector<Plan> plan_streams(const archive::ProgrammeInfo& info) const;
  GstPad* provide_pad(const Plan& plan);
  [[nodiscard]] std::vector<Ref<GstPad>> added_pads() const;
  void remove_all_but(const std::vector<Stream>& kept);

  GstElement* element_;
  GstPad* picture_;
  std::vector<Stream> streams_;
  Ref<GstFlowCombiner> flows_;
  /// Until it has been sent.
  Ref<GstToc> toc_;

  mutable std::mutex mutex_;
  std::vector<Ref<GstPad>> added_;
  bool is_deactivated_ = false;
};

}  // namespace cudaintra::gst
