// A player that embeds playbin3, and takes a command on each line of its standard input.
#include <gst/gst.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>

#include "samples/start_decodebin.hpp"

namespace {

constexpr const char* kHelp =
    "play | pause | seek SECONDS | step FRAMES | rate FACTOR | wait | quit\n"
    "FRAMES and FACTOR may be negative. `wait` plays to the end.\n";

std::string text_of(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  const bool is_error = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  (is_error ? gst_message_parse_error : gst_message_parse_warning)(message, &error, nullptr);
  return error->message;
}

/// Shows warnings, which name damaged frames, at once. Keeps only what `Player` waits for.
GstBusSyncReply on_message(GstBus* /*bus*/, GstMessage* message, void* /*data*/) {
  const GstMessageType type = GST_MESSAGE_TYPE(message);
  if (type == GST_MESSAGE_ERROR || type == GST_MESSAGE_EOS) return GST_BUS_PASS;
  if (type == GST_MESSAGE_WARNING) std::cerr << "warning: " + text_of(message) + "\n";
  gst_message_unref(message);
  return GST_BUS_DROP;
}

class Player {
 public:
  Player() : playbin_(gst_element_factory_make("playbin3", nullptr)) {
    if (playbin_ == nullptr) throw std::runtime_error("GStreamer has no playbin3");
    gst_bus_set_sync_handler(GST_ELEMENT_BUS(playbin_), on_message, nullptr, nullptr);
  }
  ~Player() {
    gst_element_set_state(playbin_, GST_STATE_NULL);
    gst_object_unref(playbin_);
  }
  Player(const Player&) = delete;
  Player& operator=(const Player&) = delete;

  /// Shows the first frame. A null `sink` picks a window.
  void open(const char* location, const char* sink) {
    g_autofree char* uri = uri_of(location);
    g_object_set(playbin_, "uri", uri, nullptr);
    if (sink != nullptr) {
      GstElement* element = gst_element_factory_make(sink, nullptr);
      if (element == nullptr) throw std::runtime_error(std::string("there is no sink ") + sink);
      g_object_set(playbin_, "video-sink", element, nullptr);
    }
    start_decodebin_first(playbin_);
    set_state(GST_STATE_PAUSED);
  }

  void set_state(GstState state) {
    const bool has_failed = gst_element_set_state(playbin_, state) == GST_STATE_CHANGE_FAILURE;
    settle();
    if (has_failed) throw std::runtime_error("the pipeline does not start");
  }

  /// Shows the frame at that time, and goes on from it at that rate.
  void seek(GstClockTime time, double rate) {
    constexpr auto kFlags = GstSeekFlags(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
    // Backwards, a segment is played from its end, which is not itself a part of it.
    const auto start = static_cast<gint64>(rate > 0 ? time : 0);
    const auto stop = static_cast<gint64>(rate > 0 ? GST_CLOCK_TIME_NONE : time + 1);
    has_ended();  // Forgets an end that the seek undoes.
    if (!gst_element_seek(playbin_, rate, GST_FORMAT_TIME, kFlags, GST_SEEK_TYPE_SET, start,
                          GST_SEEK_TYPE_SET, stop)) {
      std::cerr << "this stream cannot be played from there at that rate\n";
      return;
    }
    rate_ = rate;
    is_at_end_ = false;
    settle();
  }

  void step(int64_t frames) {
    set_state(GST_STATE_PAUSED);
    // A step goes the way that the segment does.
    if ((frames < 0) != (rate_ < 0)) seek(position(), -rate_);
    if (frames == 0 || (frames < 0) != (rate_ < 0)) return;
    g_autoptr(GstElement) sink = nullptr;
    g_object_get(playbin_, "video-sink", &sink, nullptr);
    gst_element_send_event(
        sink, gst_event_new_step(GST_FORMAT_BUFFERS, std::abs(frames), 1, TRUE, FALSE));
    settle();
  }

  void play_to_end() {
    set_state(GST_STATE_PLAYING);
    while (!has_ended(GST_CLOCK_TIME_NONE)) {
    }
  }

  /// Of the frame on show.
  [[nodiscard]] GstClockTime position() const {
    g_autoptr(GstSample) sample = nullptr;
    g_object_get(playbin_, "sample", &sample, nullptr);
    if (sample == nullptr) return 0;
    const GstSegment* segment = gst_sample_get_segment(sample);
    const GstClockTime time =
        std::max(GST_BUFFER_PTS(gst_sample_get_buffer(sample)), segment->start);
    return gst_segment_to_stream_time(segment, GST_FORMAT_TIME, time);
  }

  [[nodiscard]] double rate() const { return rate_; }

  void print_status() const {
    gint64 duration = -1;
    gst_element_query_duration(playbin_, GST_FORMAT_TIME, &duration);
    g_print("%.3f s", static_cast<double>(position()) / GST_SECOND);
    if (duration >= 0) g_print(" of %.3f s", static_cast<double>(duration) / GST_SECOND);
    g_print(", rate %g\n", rate_);
  }

 private:
  static char* uri_of(const char* location) {
    if (gst_uri_is_valid(location)) return g_strdup(location);
    g_autofree char* file = gst_filename_to_uri(location, nullptr);
    if (file == nullptr) throw std::runtime_error("that is no file name");
    if (!g_file_test(location, G_FILE_TEST_IS_DIR)) return g_steal_pointer(&file);
    return g_strconcat("frames", file + std::string_view("file").size(), nullptr);
  }

  /// Throws the pipeline's error, if it has one.
  bool has_ended(GstClockTime timeout = 0) {
    GstBus* bus = GST_ELEMENT_BUS(playbin_);
    g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, is_at_end_ ? 0 : timeout);
    if (message == nullptr) return is_at_end_;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) throw std::runtime_error(text_of(message));
    return is_at_end_ = true;
  }

  /// Waits until a frame has reached the sink.
  void settle() {
    GstStateChangeReturn result = GST_STATE_CHANGE_ASYNC;
    while (result == GST_STATE_CHANGE_ASYNC) {
      result = gst_element_get_state(playbin_, nullptr, nullptr, 100 * GST_MSECOND);
      has_ended();
    }
  }

  GstElement* playbin_;
  double rate_ = 1;
  bool is_at_end_ = false;
};

/// False if the line is no command.
bool obey(Player& player, const std::string& line) {
  constexpr double kLargestNumber = 1e9;
  std::istringstream words(line);
  std::string command;
  double number = 0;
  words >> command;
  const bool has_number = words >> number && std::abs(number) < kLargestNumber;
  if (command == "play") {
    player.set_state(GST_STATE_PLAYING);
  } else if (command == "pause") {
    player.set_state(GST_STATE_PAUSED);
  } else if (command == "seek" && has_number && number >= 0) {
    player.seek(static_cast<GstClockTime>(number * GST_SECOND), player.rate());
  } else if (command == "step" && has_number) {
    player.step(static_cast<int64_t>(number));
  } else if (command == "rate" && has_number && number != 0) {
    player.seek(player.position(), number);
  } else if (command == "wait") {
    player.play_to_end();
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "Usage: player FILE|FOLDER|URI [SINK]\n" << kHelp;
    return 2;
  }
  gst_init(nullptr, nullptr);
  try {
    Player player;
    player.open(argv[1], argc == 3 ? argv[2] : nullptr);
    player.print_status();
    for (std::string line; std::getline(std::cin, line) && line != "quit";) {
      if (!obey(player, line)) std::cerr << kHelp;
      player.print_status();
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "player: " << error.what() << '\n';
    return 1;
  }
}
