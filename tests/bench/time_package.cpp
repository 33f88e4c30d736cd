// Decodes a package with its sound, clear and encrypted, beside its bare picture track. Then opens
// a long one.
#include <unistd.h>

#include "codec/base/error.hpp"
#include "tests/bench/film.hpp"
#include "tests/bench/pipeline.hpp"

namespace cudaintra::bench {
namespace {

using Element = Owned<GstElement, gst_object_unref>;

Element child(const Running& pipeline, const char* name) {
  return Element(gst_bin_get_by_name(GST_BIN(pipeline.get()), name));
}

/// The description has a source named "s".
Running launch(const char* description, const Film& film) {
  Running pipeline(
      gst_parse_launch_full(description, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr));
  if (!pipeline || !gst_uri_handler_set_uri(GST_URI_HANDLER(child(pipeline, "s").get()),
                                            film.uri().c_str(), nullptr))
    throw std::runtime_error(concat("cannot make ", description));
  return pipeline;
}

/// Frames a second. Each pass over the film leaves out its first sixth, while the depth grows, and
/// the first pass only warms up.
double decoding_rate(const Arguments& arguments, const Clip& clip, Film::Form form) {
  const size_t frames = arguments.count("frames"), skipped = frames / 6;
  const Film film(clip, frames, form);
  sync();
  Meter meter;
  const Running pipeline = launch(
      form == Film::Form::picture_track
          ? "filesrc name=s ! j2kmxfdemux ! identity name=pictures"
          : "compositionsrc name=s s.video ! identity name=pictures s.audio_0 ! queue ! fakesink",
      film);
  GstElement* decoder = make_element(arguments.text("element"));
  GstElement* filter = make_memory_filter(arguments);
  GstElement* sink = make_element("fakesink");
  set_property(decoder, "color-conversion=none");
  for (const std::string& assignment : arguments.all("set")) set_property(decoder, assignment);
  gst_bin_add_many(GST_BIN(pipeline.get()), decoder, filter, sink, nullptr);
  gst_element_link_many(child(pipeline, "pictures").get(), decoder, filter, sink, nullptr);
  const auto on_frame = +[](GstElement*, GstBuffer* buffer, GstPad*, Meter* arrivals) {
    wait_for_pixels(buffer);
    arrivals->record(Clock::now(), Clock::now());
  };
  g_object_set(sink, "signal-handoffs", TRUE, nullptr);
  g_signal_connect(sink, "handoff", G_CALLBACK(on_frame), &meter);
  report_failures(pipeline.get(), meter);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);

  std::vector<double> rates;
  for (size_t pass = 0; pass <= arguments.count("runs"); ++pass) {
    if (pass > 0) gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0);
    meter.wait_for_frames(pass * frames + skipped);
    const Time start = Clock::now();
    meter.wait_for_frames((pass + 1) * frames);
    if (pass > 0)
      rates.push_back(static_cast<double>(frames - skipped) /
                      Seconds(Clock::now() - start).count());
  }
  return median(rates);
}

/// Until the first frame and the first sound are at their sinks.
Seconds opening_time() {
  const auto film = Film::three_hours();
  const Running pipeline = launch(
      "compositionsrc name=s s.video ! queue ! fakesink s.audio_0 ! queue ! fakesink", *film);
  const Time start = Clock::now();
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  gint64 duration = 0;
  gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND);
  const Seconds time = Clock::now() - start;
  gst_element_query_duration(pipeline.get(), GST_FORMAT_TIME, &duration);
  if (duration != 3 * 3600 * GST_SECOND)
    throw std::runtime_error("the long package has not opened");
  return time;
}

void time_package(const Arguments& arguments, const Clip& clip) {
  gst_init(nullptr, nullptr);
  report("name", "compositionsrc");
  report("track_fps", decoding_rate(arguments, clip, Film::Form::picture_track));
  report("package_fps", decoding_rate(arguments, clip, Film::Form::package));
  report("encrypted_fps", decoding_rate(arguments, clip, Film::Form::encrypted_package));
  report("open_ms", milliseconds(opening_time()));
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_package);
}
