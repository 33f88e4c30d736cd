// What the MXF, folder and package readers refuse. docs/archives.md and docs/packages.md state the
// same.
#pragma once

#include <cstdint>

namespace cudaintra::archive {

/// Of one picture, or any other KLV packet but a clip. A longer length is taken for damage.
inline constexpr uint64_t kMaxPictureBytes = uint64_t{1} << 30;
/// Of one copy of the header metadata, and of one index table segment.
inline constexpr uint64_t kMaxMetadataBytes = uint64_t{64} << 20;
/// With more, the index is not used.
inline constexpr uint64_t kMaxPartitions = uint64_t{1} << 20;
/// Of a playlist, an asset map, a KDM or a file of keys.
inline constexpr uint64_t kMaxDocumentBytes = uint64_t{32} << 20;
inline constexpr int kMaxXmlDepth = 64;
/// In one file, or one composition. Sound beyond these is passed over.
inline constexpr unsigned kMaxSoundTracks = 64, kMaxSoundChannels = 64;
inline constexpr int kMaxSampleRate = 384000;
/// In one composition.
inline constexpr unsigned kMaxSubtitleTracks = 64;
/// Stretches of text in one style, in one subtitle document.
inline constexpr uint64_t kMaxTextRuns = 200000;
inline constexpr unsigned kMaxTimecodeRate = 1000;
/// In a track, or from a sequence's first number to its last.
inline constexpr uint64_t kMaxFrames = uint64_t{1} << 32;

}  // namespace cudaintra::archive
