#include "gst/decoder/settings.hpp"

#include <array>

namespace cudaintra::gst {
namespace {

enum Property : uint8_t {
  kHandoff = kFirstOwnProperty,
  kColorspace,
  kColorConversion,
  kMaxPixels,
  kOnError,
  kReduce,
  kRegion,
  kEvenSize,
};

enum ColorConversion : uint8_t { kConvertAuto, kConvertNone };

constexpr auto kPlayingFlags = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                        GST_PARAM_MUTABLE_PLAYING);

GType handoff_type() {
  static constexpr std::array kValues{
      choice(OrderedStream::Handoff::completed, "completed", "Push a frame once it is decoded"),
      choice(OrderedStream::Handoff::early, "early",
             "Push at once; the memory's CUDA stream waits"),
      GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraHandoff", kValues.data());
  return type;
}

GType colorspace_type() {
  static constexpr std::array kValues{
      choice(ColorSpace::unknown, "auto", "Decide from the frame and the caps"),
      choice(ColorSpace::rgb, "rgb", "RGB"), choice(ColorSpace::yuv, "yuv", "YCbCr"),
      choice(ColorSpace::xyz, "xyz", "Digital cinema XYZ"), GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraColorspace", kValues.data());
  return type;
}

GType color_conversion_type() {
  static constexpr std::array kValues{
      choice(kConvertAuto, "auto", "Convert XYZ and HDR for display"),
      choice(kConvertNone, "none", "Keep the code values"), GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraColorConversion", kValues.data());
  return type;
}

GType on_error_type() {
  static constexpr std::array kValues{
      choice(OnError::repeat, "repeat", "Show the last good picture again, flagged as corrupted"),
      choice(OnError::drop, "drop", "Leave the frame out"),
      choice(OnError::stop, "stop", "End the stream with an error"), GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraOnError", kValues.data());
  return type;
}

void install_view_properties(GObjectClass* klass) {
  g_object_class_install_property(
      klass, kReduce,
      g_param_spec_uint("reduce", "Reduce", "How often the picture's width and height are halved",
                        0, kMaxReduce, 0, kPlayingFlags));
  g_object_class_install_property(
      klass, kRegion,
      g_param_spec_string("region", "Region",
                          "\"x,y,width,height\" in full-resolution pixels (empty = whole frame)",
                          "", kPlayingFlags));
  g_object_class_install_property(
      klass, kEvenSize,
      g_param_spec_boolean("even-size", "Even size",
                           "Crop an odd last row or column, as encoders need", FALSE, kReadyFlags));
}

}  // namespace

void install_properties(GObjectClass* klass, bool on_gpu) {
  EngineSettings::install(klass, on_gpu, "decoded");
  if (on_gpu) {
    g_object_class_install_property(
        klass, kHandoff,
        g_param_spec_enum("handoff", "Hand-off", "When a frame in CUDA memory goes downstream",
                          handoff_type(), static_cast<int>(Settings{}.handoff), kReadyFlags));
  }
  g_object_class_install_property(
      klass, kMaxPixels,
      g_param_spec_uint64("max-pixels", "Maximum pixels", "Larger frames are refused", 1,
                          G_MAXUINT64, kDefaultMaxPixels, kReadyFlags));
  install_view_properties(klass);
  g_object_class_install_property(
      klass, kOnError,
      g_param_spec_enum("on-error", "On error", "What a frame that cannot be decoded gets",
                        on_error_type(), static_cast<int>(Settings{}.on_error), kReadyFlags));
  g_object_class_install_property(
      klass, kColorspace,
      g_param_spec_enum("colorspace", "Colour space",
                        "What the components mean, whatever the label", colorspace_type(),
                        static_cast<int>(ColorSpace::unknown), kReadyFlags));
  g_object_class_install_property(
      klass, kColorConversion,
      g_param_spec_enum("color-conversion", "Colour conversion",
                        "Whether colours that displays cannot show are converted",
                        color_conversion_type(), kConvertAuto, kReadyFlags));
}

std::string Settings::what_is_wrong() const {
  if (parse_region(region)) return {};
  return concat("the region \"", region, "\" is not x,y,width,height with a size above zero");
}

void Settings::set(unsigned id, const GValue* value) {
  switch (id) {
    case kHandoff:
      handoff = static_cast<OrderedStream::Handoff>(g_value_get_enum(value));
      break;
    case kColorspace:
      color.forced = static_cast<ColorSpace>(g_value_get_enum(value));
      break;
    case kColorConversion:
      color.convert = g_value_get_enum(value) == kConvertAuto;
      break;
    case kMaxPixels:
      decode.max_pixels = g_value_get_uint64(value);
      break;
    case kOnError:
      on_error = static_cast<OnError>(g_value_get_enum(value));
      break;
    case kReduce:
      decode.reduce = g_value_get_uint(value);
      break;
    case kRegion:
      region = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
      decode.region = parse_region(region).value_or(decode.region);
      break;
    case kEvenSize:
      is_even_sized = g_value_get_boolean(value) != FALSE;
      break;
    default:
      set_common(id, value);
  }
}

void Settings::get(unsigned id, GValue* value) const {
  switch (id) {
    case kHandoff:
      return g_value_set_enum(value, static_cast<int>(handoff));
    case kColorspace:
      return g_value_set_enum(value, static_cast<int>(color.forced));
    case kColorConversion:
      return g_value_set_enum(value, color.convert ? kConvertAuto : kConvertNone);
    case kMaxPixels:
      return g_value_set_uint64(value, decode.max_pixels);
    case kOnError:
      return g_value_set_enum(value, static_cast<int>(on_error));
    case kReduce:
      return g_value_set_uint(value, decode.reduce);
    case kRegion:
      return g_value_set_string(value, region.c_str());
    case kEvenSize:
      return g_value_set_boolean(value, is_even_sized);
    default:
      get_common(id, value);
  }
}

}  // namespace cudaintra::gst
