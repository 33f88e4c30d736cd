// Decodes a clip over and over, on the GPU if there is one, and saves its last frame as a PNG.
#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::seconds kLength{2};

void throw_if(const GError* error) {
  if (error != nullptr) throw std::runtime_error(error->message);
}

/// Gives the first error's text, or nothing if the stream ends or the time passes without one.
std::string wait_for_error(GstElement* pipeline, GstClockTime timeout) {
  g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
      GST_ELEMENT_BUS(pipeline), timeout, GstMessageType(GST_MESSAGE_ERROR | GST_MESSAGE_EOS));
  if (message == nullptr || GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) return {};
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  return error->message;
}

/// Gives the reason why the GPU decoder cannot run, or nothing if it can.
std::string gpu_obstacle() {
  GstElement* decoder = gst_element_factory_make("cudaj2kdec", nullptr);
  if (decoder == nullptr) return "this build has no CUDA support";
  g_autoptr(GstElement) pipeline = gst_pipeline_new(nullptr);
  gst_bin_add(GST_BIN(pipeline), decoder);
  gst_element_set_state(pipeline, GST_STATE_READY);
  std::string obstacle = wait_for_error(pipeline, 0);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return obstacle;
}

struct Loop {
  GBytes* clip;
  Clock::time_point end;
};

void feed(GstAppSrc* source, guint /*wanted*/, Loop* loop) {
  gst_app_src_push_buffer(source, gst_buffer_new_wrapped_bytes(loop->clip));
  if (Clock::now() >= loop->end) gst_app_src_end_of_stream(source);
}

void report(const std::string& decoder, GstElement* sink, GstSample* last, Clock::duration time) {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(sink, "stats", &stats, nullptr);
  guint64 frames = 0;
  gst_structure_get_uint64(stats, "rendered", &frames);
  GstVideoInfo video;
  gst_video_info_from_caps(&video, gst_sample_get_caps(last));
  const double seconds = std::chrono::duration<double>(time).count();
  std::cout << std::fixed << std::setprecision(1) << decoder << " decoded " << frames
            << " frames of " << video.width << 'x' << video.height << " in " << seconds
            << " s: " << std::setprecision(0) << frames / seconds << " frames per second\n";
}

/// Returns the last frame.
GstSample* play(const std::string& decoder, GBytes* clip) {
  const std::string description = "appsrc name=source caps=image/x-jpc ! j2kparse ! " + decoder +
                                  " ! video/x-raw ! fakesink name=sink sync=false";
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(description.c_str(), &error);
  throw_if(error);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");

  // Opening the GPU is not part of the rate.
  gst_element_set_state(pipeline, GST_STATE_READY);
  const Clock::time_point start = Clock::now();
  Loop loop{clip, start + kLength};
  g_signal_connect(source, "need-data", G_CALLBACK(feed), &loop);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const std::string failure = wait_for_error(pipeline, GST_CLOCK_TIME_NONE);

  g_autoptr(GstSample) last = nullptr;
  g_object_get(sink, "last-sample", &last, nullptr);
  const bool succeeded = failure.empty() && last != nullptr;
  if (succeeded) report(decoder, sink, last, Clock::now() - start);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (!succeeded) throw std::runtime_error(failure.empty() ? "no frame was decoded" : failure);
  return gst_sample_ref(last);
}

void write_png(GstSample* frame, const char* path) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstCaps) caps = gst_caps_new_empty_simple("image/png");
  g_autoptr(GstSample) png = gst_video_convert_sample(frame, caps, GST_CLOCK_TIME_NONE, &error);
  throw_if(error);
  GstBuffer* buffer = gst_sample_get_buffer(png);
  std::string bytes(gst_buffer_get_size(buffer), '\0');
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  g_file_set_contents(path, bytes.data(), std::ssize(bytes), &error);
  throw_if(error);
}

void run_demo(const char* clip_path, const char* png_path) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GMappedFile) file = g_mapped_file_new(clip_path, FALSE, &error);
  throw_if(error);
  g_autoptr(GBytes) clip = g_mapped_file_get_bytes(file);

  const std::string obstacle = gpu_obstacle();
  if (!obstacle.empty()) std::cout << "Decoding on the CPU: " << obstacle << '\n';
  g_autoptr(GstSample) last = play(obstacle.empty() ? "cudaj2kdec" : "j2kdec", clip);
  write_png(last, png_path);
  std::cout << "The last frame is in " << png_path << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: demo CLIP.j2c OUT.png\n";
    return 2;
  }
  gst_init(nullptr, nullptr);
  try {
    run_demo(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "demo: " << error.what() << '\n';
    return 1;
  }
}
