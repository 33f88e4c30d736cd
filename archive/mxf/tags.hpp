// The numbers by which header metadata names its sets, their properties and the kinds of essence.
#pragma once

#include "archive/mxf/klv.hpp"

namespace cudaintra::archive {

/// ST 377-1 annexes B and F.
enum Tag : uint16_t {
  kDuration = 0x0202,
  kStartTimecode = 0x1501,
  kTimecodeBase = 0x1502,
  kDropFrame = 0x1503,
  kSampleRate = 0x3001,
  kContainerDuration = 0x3002,
  kEssenceContainer = 0x3004,
  kLinkedTrackId = 0x3006,
  kPictureCoding = 0x3201,
  kStoredHeight = 0x3202,
  kStoredWidth = 0x3203,
  kDisplayHeight = 0x3208,
  kDisplayWidth = 0x3209,
  kFrameLayout = 0x320C,
  kVideoLineMap = 0x320D,
  kAspectRatio = 0x320E,
  kTransfer = 0x3210,
  kFieldDominance = 0x3212,
  kPrimaries = 0x3219,
  kCodingEquations = 0x321A,
  kBlackLevel = 0x3304,
  kPixelLayout = 0x3401,
  kComponentMax = 0x3406,
  kComponentMin = 0x3407,
  kCompanyName = 0x3C01,
  kInstance = 0x3C0A,
  kQuantizationBits = 0x3D01,
  kAudioRate = 0x3D03,
  kSoundCoding = 0x3D06,
  kChannelCount = 0x3D07,
  kBlockAlign = 0x3D0A,
  kPackageId = 0x4401,
  kTrackId = 0x4801,
  kTrackSequence = 0x4803,
  kTrackNumber = 0x4804,
  kEditRate = 0x4B01,
};

/// The fifteenth byte of a structural set's key.
enum SetKind : uint8_t {
  kSequence = 0x0F,
  kTimecodeComponent = 0x14,
  kPictureDescriptor = 0x27,
  kCdciDescriptor = 0x28,
  kRgbaDescriptor = 0x29,
  kIdentification = 0x30,
  kSourcePackage = 0x37,
  kTimelineTrack = 0x3B,
  kAes3Descriptor = 0x47,
  kWaveDescriptor = 0x48,
  kMpegDescriptor = 0x51,
  kStereoSubDescriptor = 0x63,
  kChannelLabel = 0x6B,
  kSoundfieldLabel = 0x6C,
};

/// The fourteenth byte of a generic container label.
enum Mapping : uint8_t {
  kWaveOrAes3 = 0x06,
  kEncrypted = 0x0B,
  kJpeg2000 = 0x0C,
  kVbiData = 0x0D,
  kAncillaryData = 0x0E,
  kTimedText = 0x13,
  kMultiple = 0x7F,
};

inline uint8_t mapping_of(const Label& container) {
  return container.designates("\x0D\x01\x03\x01\x02") ? container[13] : 0;
}

/// Zero unless the key is a structural set's.
inline uint8_t set_kind_of(const Label& key) {
  return key.designates("\x0D\x01\x01\x01\x01\x01") ? key[14] : 0;
}

/// The first byte of a track number (ST 379-1 7.1).
inline constexpr uint64_t kPictureItem = 0x15, kSoundItem = 0x16;

}  // namespace cudaintra::archive
