#include "gst/encoder/settings.hpp"

#include <array>
#include <sstream>

#include "codec/base/error.hpp"

namespace cudaintra::gst {
namespace {

using Mode = j2k::EncodeSettings::Mode;
using Profile = j2k::EncodeSettings::Profile;

enum EncoderProperty : uint8_t {
  kMode = kFirstOwnProperty,
  kQuality,
  kFrameBytes,
  kProfile,
  kLevels,
  kBlockSize,
  kProgression,
};

GType mode_type() {
  static constexpr std::array kValues{
      choice(Mode::lossless, "lossless", "Keep every sample"),
      choice(Mode::quality, "quality", "Lose as much as the quality allows"),
      choice(Mode::size, "size", "Fill frame-bytes with each frame"), GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraEncodeMode", kValues.data());
  return type;
}

GType profile_type() {
  static constexpr std::array kValues{choice(Profile::none, "none", "No further rules"),
                                      choice(Profile::imf, "imf", "IMF Application 2E"),
                                      choice(Profile::dicom, "dicom", "DICOM's RPCL with TLM"),
                                      GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraEncodeProfile", kValues.data());
  return type;
}

GType progression_type() {
  using enum j2k::Progression;
  static constexpr std::array kValues{
      choice(lrcp, "lrcp", "Layer, resolution, component, position"),
      choice(rlcp, "rlcp", "Resolution, layer, component, position"),
      choice(rpcl, "rpcl", "Resolution, position, component, layer"),
      choice(pcrl, "pcrl", "Position, component, resolution, layer"),
      choice(cprl, "cprl", "Component, position, resolution, layer"),
      GEnumValue{}};
  static const GType type = g_enum_register_static("GstCudaIntraProgression", kValues.data());
  return type;
}

/// Two numbers with an x or a comma between them, or one for a square.
bool read_block_size(const std::string& text, j2k::EncodeSettings& settings) {
  std::istringstream words(text);
  char separator = 0;
  if (!(words >> settings.block_width)) return false;
  settings.block_height = settings.block_width;
  if (!(words >> separator)) return true;
  return std::string_view("xX,").find(separator) != std::string_view::npos &&
         (words >> settings.block_height) && !(words >> separator);
}

}  // namespace

void EncoderSettings::install(GObjectClass* klass, bool on_gpu) {
  const EncoderSettings defaults;
  const auto add = [klass](unsigned id, GParamSpec* spec) {
    g_object_class_install_property(klass, id, spec);
  };
  EngineSettings::install(klass, on_gpu, "encoded");
  add(kMode, g_param_spec_enum("mode", "Mode", "What decides how much is lost", mode_type(),
                               static_cast<int>(defaults.coding.mode), kReadyFlags));
  add(kQuality,
      g_param_spec_uint("quality", "Quality", "The Q-factor, with mode=quality", 1,
                        j2k::EncodeSettings::kBestQuality, defaults.coding.quality, kReadyFlags));
  add(kFrameBytes, g_param_spec_uint64("frame-bytes", "Frame bytes",
                                       "The most that a frame takes, with mode=size", 0,
                                       G_MAXUINT64, 0, kReadyFlags));
  add(kProfile,
      g_param_spec_enum("profile", "Profile", "Whose rules the frames keep", profile_type(),
                        static_cast<int>(defaults.coding.profile), kReadyFlags));
  add(kLevels,
      g_param_spec_int("levels", "Levels", "Of the wavelet (-1 = five, or what suits the size)", -1,
                       j2k::kMaxLevels, -1, kReadyFlags));
  add(kBlockSize, g_param_spec_string("block-size", "Block size", "WIDTHxHEIGHT of a code-block",
                                      defaults.block_size.c_str(), kReadyFlags));
  add(kProgression, g_param_spec_enum("progression", "Progression", "The order of the packets",
                                      progression_type(),
                                      static_cast<int>(defaults.coding.progression), kReadyFlags));
}

j2k::EncodeSettings EncoderSettings::checked() const {
  j2k::EncodeSettings result = coding;
  if (!read_block_size(block_size, result))
    throw std::invalid_argument(concat("the block size \"", block_size, "\" is not WIDTHxHEIGHT"));
  if (const std::string wrong = result.what_is_wrong(); !wrong.empty())
    throw std::invalid_argument(wrong);
  return result;
}

void EncoderSettings::set(unsigned id, const GValue* value) {
  switch (id) {
    case kMode:
      coding.mode = static_cast<Mode>(g_value_get_enum(value));
      break;
    case kQuality:
      coding.quality = g_value_get_uint(value);
      break;
    case kFrameBytes:
      coding.frame_bytes = g_value_get_uint64(value);
      break;
    case kProfile:
      coding.profile = static_cast<Profile>(g_value_get_enum(value));
      break;
    case kLevels:
      coding.levels.reset();
      if (g_value_get_int(value) >= 0) coding.levels = g_value_get_int(value);
      break;
    case kBlockSize:
      block_size = g_value_get_string(value) != nullptr ? g_value_get_string(value) : "";
      break;
    case kProgression:
      coding.progression = static_cast<j2k::Progression>(g_value_get_enum(value));
      break;
    default:
      set_common(id, value);
  }
}

void EncoderSettings::get(unsigned id, GValue* value) const {
  switch (id) {
    case kMode:
      return g_value_set_enum(value, static_cast<int>(coding.mode));
    case kQuality:
      return g_value_set_uint(value, coding.quality);
    case kFrameBytes:
      return g_value_set_uint64(value, coding.frame_bytes);
    case kProfile:
      return g_value_set_enum(value, static_cast<int>(coding.profile));
    case kLevels:
      return g_value_set_int(value, coding.levels ? static_cast<int>(*coding.levels) : -1);
    case kBlockSize:
      return g_value_set_string(value, block_size.c_str());
    case kProgression:
      return g_value_set_enum(value, static_cast<int>(coding.progression));
    default:
      get_common(id, value);
  }
}

}  // namespace cudaintra::gst
