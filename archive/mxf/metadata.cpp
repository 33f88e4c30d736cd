#include "archive/mxf/metadata.hpp"

#include <algorithm>
#include <map>

#include "archive/limits.hpp"
#include "archive/mxf/tags.hpp"
#include "codec/base/byte_reader.hpp"

namespace cudaintra::archive {
namespace {

using namespace std::string_view_literals;

/// Properties whose tags the primer assigns: ST 2067-21's, Apple's for content light, and
/// ST 429-6's.
constexpr auto kMasteringPrimaries = "\x04\x20\x04\x01\x01\x01"sv;
constexpr auto kMasteringWhite = "\x04\x20\x04\x01\x01\x02"sv;
constexpr auto kMasteringMax = "\x04\x20\x04\x01\x01\x03"sv;
constexpr auto kMasteringMin = "\x04\x20\x04\x01\x01\x04"sv;
constexpr auto kMaxLightLevel = "\x0E\x20\x04\x01\x05\x03\x01\x01"sv;
constexpr auto kMaxFrameAverage = "\x0E\x20\x04\x01\x05\x03\x01\x02"sv;
constexpr auto kKeyId = "\x02\x09\x03\x01\x02"sv;

const char* name_of_picture_coding(uint8_t mapping) {
  constexpr std::pair<uint8_t, const char*> kNames[] = {
      {0x01, "MPEG-2"},  {0x02, "DV"},           {0x04, "MPEG-2"}, {0x05, "uncompressed"},
      {0x10, "H.264"},   {0x11, "VC-3 (DNxHD)"}, {0x19, "ACES"},   {0x1C, "ProRes"},
      {0x21, "JPEG XS"}, {0x23, "FFV1"}};
  for (const auto& [known, name] : kNames) {
    if (known == mapping) return name;
  }
  return nullptr;
}

/// H.273's code points for the labels of each family, by their fourteenth byte. 2 is unspecified.
constexpr std::array<uint8_t, 14> kTransfers{2, 4, 1, 7, 2, 12, 8, 17, 11, 14, 16, 18, 2, 13};
constexpr std::array<uint8_t, 7> kMatrices{2, 6, 1, 7, 8, 0, 9};
constexpr std::array<uint8_t, 9> kPrimarySets{2, 6, 5, 1, 9, 10, 12, 2, 10};

uint8_t code_point(const Label& label, std::string_view family, std::span<const uint8_t> codes) {
  const bool is_known = label.designates(family) && label[13] < codes.size();
  return is_known ? codes[label[13]] : ColorSignal::kUnspecified;
}

ColorSpace space_of_layout(Bytes pixel_layout) {
  constexpr uint8_t kDcdmX = 0xD8;
  for (size_t i = 0; i < pixel_layout.size(); i += 2) {
    if (pixel_layout[i] == 'X' || pixel_layout[i] == kDcdmX) return ColorSpace::xyz;
    if (pixel_layout[i] == 'U') return ColorSpace::yuv;
  }
  return ColorSpace::rgb;
}

bool is_ffmpeg(Bytes utf16_name) {
  constexpr auto kName = "\0F\0F\0m\0p\0e\0g"sv;
  return std::string_view(reinterpret_cast<const char*>(utf16_name.data()), utf16_name.size())
      .starts_with(kName);
}

/// FFmpeg has only the descriptor for YUV. For RGB it leaves out the levels and the coding
/// equations.
void doubt_yuv(PictureColor& color) {
  if (color.space != ColorSpace::yuv || color.signal.range != ColorSignal::Range::unknown ||
      color.signal.matrix != ColorSignal::kUnspecified) {
    return;
  }
  color.space = ColorSpace::rgb;
  color.space_evidence = "the descriptor, which lacks the levels that FFmpeg writes for YUV";
}

bool is_bottom_field_first(const LocalSet& set) {
  // In a 486-line picture, whose first lines are both odd or both even, field 1 is the lower one.
  const auto lines = batch_items(set.bytes(kVideoLineMap), 4);
  const auto line = [&lines](size_t field) { return ByteReader(lines[field], "line map").u32(); };
  const bool first_is_lower =
      lines.size() == 2 && line(0) != 0 && line(1) != 0 && line(0) % 2 == line(1) % 2;
  return first_is_lower != (set.number(kFieldDominance) == 2);
}

/// Sets are taken as they come, without following references from the preface, so that a damaged
/// one costs only what it holds.
class MetadataParser {
 public:
  void add(const Label& key, Bytes value) {
    if (key.is_primer()) return primer_.read(value);
    const LocalSet set(value);
    if (key.designates("\x0D\x01\x04\x01\x02\x02")) {
      result_.is_encrypted = true;
      if (!result_.key_id) result_.key_id = Uuid::of(set.bytes(primer_.tag(kKeyId)));
    }
    sound_.add(key, set);
    switch (set_kind_of(key)) {
      case kSourcePackage:
        if (const Bytes umid = set.bytes(kPackageId); umid.size() == 2 * Uuid::kBytes)
          result_.package_ids.push_back(*Uuid::of(umid.last(Uuid::kBytes)));
        return;
      case kTimecodeComponent:
        return read_timecode(set);
      case kSequence:
        durations_[set.label(kInstance).bytes] = set.number(kDuration);
        return;
      case kIdentification:
        is_ffmpegs_ = is_ffmpegs_ || is_ffmpeg(set.bytes(kCompanyName));
        return;
      case kTimelineTrack:
        return read_track(set);
      case kStereoSubDescriptor:
        result_.is_stereo = true;
        return;
      case kPictureDescriptor:
      case kCdciDescriptor:
      case kRgbaDescriptor:
      case kMpegDescriptor:
        return read_descriptor(key[14], set);
      default:
        return;
    }
  }

  HeaderMetadata finish() {
    const uint64_t duration = result_.edit_rate.is_known() ? durations_[sequence_.bytes] : 0;
    for (const uint64_t stated : {container_duration_, duration}) {
      if (stated != 0 && stated <= kMaxFrames) result_.duration = stated;
    }
    if (is_ffmpegs_ && result_.picture) doubt_yuv(result_.picture->color);
    result_.sound_tracks = sound_.tracks();
    result_.sound = sound_.finish();
    return result_;
  }

 private:
  /// The material package's track comes first.
  void read_timecode(const LocalSet& set) {
    const uint64_t base = set.number(kTimecodeBase), start = set.number(kStartTimecode);
    if (result_.timecode || base == 0 || base > kMaxTimecodeRate || start > kMaxFrames) return;
    const auto rate = static_cast<unsigned>(base);
    const bool drops = set.number(kDropFrame) != 0;
    result_.timecode = {TimecodeScale(rate, drops).code_of(start), rate, drops};
  }

  /// Only a file package's track carries the element's number, and some material packages copy it.
  void read_track(const LocalSet& set) {
    result_.has_tracks = true;
    if (set.number(kTrackNumber) >> 24 != kPictureItem) return;
    result_.edit_rate = set.ratio(kEditRate);
    sequence_ = set.label(kTrackSequence);
  }

  void read_descriptor(uint8_t kind, const LocalSet& set) {
    const Label container = set.label(kEssenceContainer);
    const uint8_t mapping = mapping_of(container);
    if (mapping == kEncrypted) result_.is_encrypted = true;
    if (mapping != kJpeg2000 && !set.label(kPictureCoding).designates("\x04\x01\x02\x02\x03\x01")) {
      ++result_.other_picture_tracks;
      result_.other_coding = name_of_picture_coding(mapping);
      return;
    }
    if (++result_.j2k_tracks > 1) return;
    const auto size = [&set](Tag tag) { return static_cast<uint32_t>(set.number(tag)); };
    container_duration_ = set.number(kContainerDuration);
    result_.picture = {
        .wrapping = mapping == kJpeg2000 ? Wrapping{container[14]} : Wrapping::undefined,
        .layout = static_cast<FrameLayout>(set.number(kFrameLayout)),
        .is_bottom_field_first = is_bottom_field_first(set),
        .stored_width = size(kStoredWidth),
        .stored_height = size(kStoredHeight),
        .display_width = size(kDisplayWidth),
        .display_height = size(kDisplayHeight),
        .aspect_ratio = set.ratio(kAspectRatio),
        .sample_rate = set.ratio(kSampleRate),
        .color = read_color(kind, set),
    };
  }

  PictureColor read_color(uint8_t kind, const LocalSet& set) {
    using Range = ColorSignal::Range;
    PictureColor color;
    ColorSignal& signal = color.signal;
    signal.transfer = code_point(set.label(kTransfer), "\x04\x01\x01\x01\x01", kTransfers);
    signal.matrix = code_point(set.label(kCodingEquations), "\x04\x01\x01\x01\x02", kMatrices);
    signal.primaries = code_point(set.label(kPrimaries), "\x04\x01\x01\x01\x03", kPrimarySets);
    if (kind == kRgbaDescriptor) {
      color.space = space_of_layout(set.bytes(kPixelLayout));
      if (color.space == ColorSpace::rgb) signal.matrix = ColorSignal::kIdentity;
      if (set.has(kComponentMin) || set.has(kComponentMax)) {
        signal.range = set.number(kComponentMin) == 0 ? Range::full : Range::narrow;
      }
    } else if (kind == kCdciDescriptor) {
      color.space = signal.matrix == ColorSignal::kIdentity ? ColorSpace::rgb : ColorSpace::yuv;
      if (set.has(kBlackLevel)) {
        signal.range = set.number(kBlackLevel) == 0 ? Range::full : Range::narrow;
      }
    }
    if (signal.primaries == ColorSignal::kXyzPrimaries ||
        (signal.primaries == ColorSignal::kUnspecified &&
         signal.transfer == ColorSignal::kCinema)) {
      color.space = ColorSpace::xyz;
    }
    color.mastering = read_mastering(set);
    if (set.has(primer_.tag(kMaxLightLevel))) {
      color.light = {static_cast<uint16_t>(set.number(primer_.tag(kMaxLightLevel))),
                     static_cast<uint16_t>(set.number(primer_.tag(kMaxFrameAverage)))};
    }
    return color;
  }

  std::optional<MasteringDisplay> read_mastering(const LocalSet& set) {
    using Chromaticity = MasteringDisplay::Chromaticity;
    ByteReader primaries(set.bytes(primer_.tag(kMasteringPrimaries)), "primaries");
    ByteReader white(set.bytes(primer_.tag(kMasteringWhite)), "white point");
    if (primaries.size() != 12 || white.size() != 4) return std::nullopt;
    MasteringDisplay display;
    auto& points = display.primaries;
    for (Chromaticity& point : points) point = {primaries.u16(), primaries.u16()};
    // They may come in any order.
    std::ranges::sort(points, std::greater{}, &Chromaticity::x);
    if (points[1].y < points[2].y) std::swap(points[1], points[2]);
    display.white = {white.u16(), white.u16()};
    display.max_luminance = static_cast<uint32_t>(set.number(primer_.tag(kMasteringMax)));
    display.min_luminance = static_cast<uint32_t>(set.number(primer_.tag(kMasteringMin)));
    return display;
  }

  HeaderMetadata result_;
  Primer primer_;
  SoundMetadataParser sound_{primer_};
  /// Of each sequence, by its instance.
  std::map<std::array<uint8_t, Label::kBytes>, uint64_t> durations_;
  Label sequence_;
  uint64_t container_duration_ = 0;
  bool is_ffmpegs_ = false;
};

bool ends_metadata(const Label& key) {
  return key.is_partition() || key.is_index_segment() || key.is_essence();
}

}  // namespace

HeaderMetadata read_header_metadata(ByteSource& source, uint64_t offset, uint64_t byte_count) {
  offset = skip_fill(source, offset, offset + kMaxMetadataBytes);
  const uint64_t limit = offset + kMaxMetadataBytes;
  const uint64_t end = byte_count != 0 ? std::min(offset + byte_count, limit) : limit;
  MetadataParser parser;
  bool is_damaged = false;
  while (offset < end) {
    const auto klv = read_klv(source, offset);
    if (klv ? ends_metadata(klv->key) : picture_starts_at(source, offset)) break;
    const bool fits = klv && klv->value.end() <= end;
    // The walk through the essence checks the length of the last fill.
    if (klv && klv->key.is_fill() && klv->value.end() >= end) break;
    const uint64_t next = fits && read_klv(source, klv->value.end())
                              ? klv->value.end()
                              : find_landmark(source, offset + 1, end);
    if (klv && next > klv->value.offset && (klv->key.is_local_set() || klv->key.is_primer())) {
      parser.add(klv->key, source.load({klv->value.offset, next - klv->value.offset}).bytes());
    }
    if (!klv && next == offset + 1) break;  // The source has ended.
    is_damaged = is_damaged || !klv || next != klv->value.end();
    offset = next;
    if (offset >= limit) fail(Fault::over_limit, "the header metadata is larger than 64 MiB");
  }
  HeaderMetadata metadata = parser.finish();
  metadata.is_damaged = is_damaged;
  metadata.end = offset;
  return metadata;
}

bool is_playable_mxf(ByteSource& source) {
  const auto header = read_partition(source, 0);
  if (!header) return false;
  bool lists_media = false, lists_text = false, is_encrypted = false;
  for (const Label& container : header->essence_containers) {
    const uint8_t mapping = mapping_of(container);
    lists_media |= mapping == kJpeg2000 || mapping == kWaveOrAes3;
    lists_text |= mapping == kTimedText;
    is_encrypted |= mapping == kEncrypted;
    constexpr std::array kKnown{kJpeg2000, kWaveOrAes3,    kEncrypted, kMultiple,
                                kVbiData,  kAncillaryData, kTimedText};
    if (std::ranges::count(kKnown, mapping) == 0) return false;
  }
  try {
    const HeaderMetadata metadata = read_header_metadata(source, header->end, header->header_bytes);
    if (metadata.j2k_tracks > 1 || metadata.other_picture_tracks > 0 ||
        metadata.sound.size() < metadata.sound_tracks)
      return false;
    // An encrypted file's pack need not say what it holds.
    return lists_media || metadata.j2k_tracks + metadata.sound_tracks > 0 ||
           (is_encrypted && !lists_text);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cudaintra::archive
