// Takes frames from appsink in CUDA memory, into a kernel on the application's own context and
// stream. Prints each frame's mean level; with --check, also compares it with the CPU's sum.
#include <gst/app/gstappsink.h>
#include <gst/cuda/gstcuda.h>
#include <gst/video/video.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

#include "samples/plane_sum.hpp"
#include "samples/start_decodebin.hpp"

namespace {

template <typename T, typename Destroy>
auto own(T* object, Destroy destroy) {
  return std::unique_ptr<T, Destroy>(object, destroy);
}

/// Leaves it current. An application that has one already, such as the primary one, uses that.
CUcontext create_context(CUdevice& device) {
  CUcontext context = nullptr;
  if (!gst_cuda_load_library() || CuInit(0) != CUDA_SUCCESS ||
      CuDeviceGet(&device, 0) != CUDA_SUCCESS || CuCtxCreate(&context, 0, device) != CUDA_SUCCESS) {
    throw std::runtime_error("there is no usable GPU");
  }
  return context;
}

/// Makes every CUDA element of the pipeline, now and later, work in the context.
void share_context(GstElement* pipeline, CUcontext handle, CUdevice device) {
  const auto wrapped = own(gst_cuda_context_new_wrapped(handle, device), gst_object_unref);
  if (!wrapped) throw std::runtime_error("GStreamer cannot use the context");
  g_autoptr(GstContext) context = gst_context_new_cuda_context(wrapped.get());
  gst_element_set_context(pipeline, context);
}

void throw_any_error(GstElement* pipeline) {
  g_autoptr(GstMessage) message =
      gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_MESSAGE_ERROR);
  if (message == nullptr) return;
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  throw std::runtime_error(error->message);
}

/// Gives `use` the first component: on the device with GST_MAP_CUDA, else in a copy on the host.
template <typename Use>
uint64_t with_plane(GstSample* sample, const GstVideoInfo& info, int flags, Use&& use) {
  GstVideoFrame frame;
  if (!gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample),
                           GstMapFlags(GST_MAP_READ | flags))) {
    throw std::runtime_error("cannot map the frame");
  }
  const auto mapping = own(&frame, gst_video_frame_unmap);
  // The pitch is the mapping's; the caps do not know it.
  return use(Plane{static_cast<const uint8_t*>(GST_VIDEO_FRAME_COMP_DATA(&frame, 0)), info.width,
                   info.height, static_cast<size_t>(GST_VIDEO_FRAME_COMP_STRIDE(&frame, 0)),
                   static_cast<size_t>(GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, 0)),
                   GST_VIDEO_FRAME_COMP_DEPTH(&frame, 0) > 8});
}

uint64_t sum_on_cpu(const Plane& plane) {
  uint64_t sum = 0;
  for (int y = 0; y < plane.height; ++y) {
    for (int x = 0; x < plane.width; ++x) sum += plane.at(x, y);
  }
  return sum;
}

double mean_level(GstSample* sample, CUcontext context, PlaneSum& sum_on_gpu, bool check) {
  GstMemory* memory = gst_buffer_peek_memory(gst_sample_get_buffer(sample), 0);
  if (!gst_is_cuda_memory(memory) ||
      gst_cuda_context_get_handle(GST_CUDA_MEMORY_CAST(memory)->context) != context) {
    throw std::runtime_error("the frame is not in our context");
  }
  // Returns at once, unless the decoder was given handoff=early.
  gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(memory));
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  const uint64_t sum = with_plane(sample, info, GST_MAP_CUDA, sum_on_gpu);
  if (check && sum != with_plane(sample, info, 0, sum_on_cpu)) {
    throw std::runtime_error("the GPU's sum differs from the CPU's");
  }
  return static_cast<double>(sum) / info.width / info.height;
}

void stop_and_unref(GstElement* pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

void consume(const char* path, bool check) {
  CUdevice device = 0;
  // Declared first, since it must outlast the pipeline and every frame.
  const auto context = own(create_context(device), CuCtxDestroy);
  PlaneSum sum_on_gpu;

  g_autoptr(GError) error = nullptr;
  const auto pipeline =
      own(gst_parse_launch("uridecodebin3 name=source ! video/x-raw(memory:CUDAMemory) "
                           "! appsink name=sink sync=false max-buffers=2 enable-last-sample=false",
                           &error),
          stop_and_unref);
  if (error != nullptr) throw std::runtime_error(error->message);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline.get()), "source");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline.get()), "sink");
  g_autofree char* uri = gst_filename_to_uri(path, nullptr);
  g_object_set(source, "uri", uri, nullptr);
  share_context(pipeline.get(), context.get(), device);
  start_decodebin_first(pipeline.get());
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);

  // appsink also calls itself ended until it has started.
  for (uint64_t frames = 0; frames == 0 || !gst_app_sink_is_eos(GST_APP_SINK(sink));) {
    throw_any_error(pipeline.get());
    // The decoder cannot see our stream, so the sample is held until the kernel has finished.
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), GST_SECOND / 10);
    if (sample == nullptr) continue;
    const double mean = mean_level(sample, context.get(), sum_on_gpu, check);
    g_print("frame %" G_GUINT64_FORMAT ": mean %.3f\n", frames++, mean);
  }
  throw_any_error(pipeline.get());
}

}  // namespace

int main(int argc, char** argv) {
  const bool check = argc == 3 && std::string(argv[2]) == "--check";
  if (argc != 2 && !check) {
    std::cerr << "Usage: cuda-consumer FILE [--check]\n";
    return 2;
  }
  gst_init(nullptr, nullptr);
  try {
    consume(argv[1], check);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "cuda-consumer: " << error.what() << '\n';
    return 1;
  }
}
