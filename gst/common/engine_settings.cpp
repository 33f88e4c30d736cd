#include "gst/common/engine_settings.hpp"

#include "codec/base/error.hpp"

namespace cudaintra::gst {
namespace {

enum EngineProperty : uint8_t {
  kDeviceId = kStatsProperty + 1,
  kMaxFramesInFlight,
  kMaxThreads,
  kMaxGpuMemory,
  kMaxHostMemory,
  kTimeStages,
};

constexpr unsigned kMostFrames = 4096, kMostThreads = 1024;

/// Lasts as long as the process.
const char* describe_limit(const char* what, const char* activity, const char* when = "") {
  return g_intern_string(concat(what, " being ", activity, when, " (0 = automatic)").c_str());
}

void install_gpu_properties(GObjectClass* klass, const char* activity) {
  g_object_class_install_property(
      klass, kDeviceId,
      g_param_spec_int("cuda-device-id", "CUDA device ID",
                       "The GPU to use, chosen on leaving NULL (-1 = the pipeline's, or the first)",
                       -1, G_MAXINT, -1,
                       static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)));
  g_object_class_install_property(
      klass, kMaxGpuMemory,
      g_param_spec_uint64("max-gpu-memory", "Maximum GPU memory",
                          describe_limit("Bytes of GPU memory for frames", activity), 0,
                          G_MAXUINT64, 0, kReadyFlags));
}

}  // namespace

void EngineSettings::install(GObjectClass* klass, bool on_gpu, const char* activity) {
  if (on_gpu) install_gpu_properties(klass, activity);
  g_object_class_install_property(
      klass, kMaxFramesInFlight,
      g_param_spec_uint("max-frames-in-flight", "Maximum frames in flight",
                        describe_limit("Frames", activity, " at once"), 0, kMostFrames, 0,
                        kReadyFlags));
  g_object_class_install_property(
      klass, kMaxThreads,
      g_param_spec_uint("max-threads", "Maximum threads", "Worker threads to use (0 = automatic)",
                        0, kMostThreads, 0, kReadyFlags));
  g_object_class_install_property(
      klass, kMaxHostMemory,
      g_param_spec_uint64("max-host-memory", "Maximum host memory",
                          describe_limit("Bytes of host memory for frames", activity), 0,
                          G_MAXUINT64, 0, kReadyFlags));
  g_object_class_install_property(
      klass, kTimeStages,
      g_param_spec_boolean("time-stages", "Time stages",
                           "Add the time of each stage to the statistics", FALSE, kReadyFlags));
  g_object_class_install_property(
      klass, kStatsProperty,
      g_param_spec_boxed("stats", "Statistics", "Counters since the element last started",
                         GST_TYPE_STRUCTURE,
                         static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));
}

void EngineSettings::set_common(unsigned id, const GValue* value) {
  switch (id) {
    case kDeviceId:
      device_id = g_value_get_int(value);
      break;
    case kMaxFramesInFlight:
      limits.frames_in_flight = g_value_get_uint(value);
      break;
    case kMaxThreads:
      limits.threads = g_value_get_uint(value);
      break;
    case kMaxGpuMemory:
      limits.device_bytes = g_value_get_uint64(value);
      break;
    case kMaxHostMemory:
      limits.host_bytes = g_value_get_uint64(value);
      break;
    case kTimeStages:
      limits.time_stages = g_value_get_boolean(value) != FALSE;
      break;
    default:
      g_warn_if_reached();
  }
}

void EngineSettings::get_common(unsigned id, GValue* value) const {
  switch (id) {
    case kDeviceId:
      return g_value_set_int(value, device_id);
    case kMaxFramesInFlight:
      return g_value_set_uint(value, limits.frames_in_flight);
    case kMaxThreads:
      return g_value_set_uint(value, limits.threads);
    case kMaxGpuMemory:
      return g_value_set_uint64(value, limits.device_bytes);
    case kMaxHostMemory:
      return g_value_set_uint64(value, limits.host_bytes);
    case kTimeStages:
      return g_value_set_boolean(value, limits.time_stages);
    default:
      g_warn_if_reached();
  }
}

}  // namespace cudaintra::gst
