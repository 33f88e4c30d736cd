// Writes MXF files in the layouts that archives hold, with the sets that their tracks need.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "archive/byte_source.hpp"
#include "tests/support/process.hpp"

namespace cudaintra::test {

Data from_hex(std::string_view digits);
void append(Data& to, const Data& bytes);

struct SoundLayout {
  unsigned rate = 1200, channels = 1, sample_bytes = 2;
  bool is_clip = false;
  /// Samples in each unit, in a cycle. If empty, they are rounded to the nearest.
  std::vector<unsigned> cadence{};
  /// MCA tag symbols from the first channel on, and the number of a channel configuration.
  std::vector<std::string> labels{};
  uint8_t assignment = 0;
  std::string language{};
  /// Tells one track's samples from another's.
  unsigned seed = 0;

  /// Each sample tells its place and its channel. All channels, unless some are picked.
  [[nodiscard]] Data pcm(uint64_t first, uint64_t count, std::vector<unsigned> picked = {}) const;
};

struct MxfLayout {
  enum class Index : uint8_t { none, footer, following_partition, constant };

  /// The fifteenth byte of the essence container label.
  uint8_t wrapping = 6;
  /// One element holds all pictures.
  bool is_clip = false;
  /// Elements for each index entry and each unit of the duration.
  unsigned elements_per_unit = 1;
  unsigned edit_rate = 25, sample_rate = 25;
  uint8_t frame_layout = 0;
  unsigned stored_width = 52, stored_height = 34;
  /// Zero makes pixels square, by the stored size.
  unsigned aspect_width = 0, aspect_height = 0;
  bool is_rgba = true;
  /// Further properties of the descriptor, in hexadecimal. Tags from 0x8001 on are, in turn, the
  /// mastering primaries, white point, maximum and minimum, MaxCLL and MaxFALL.
  std::map<uint16_t, std::string> properties{};
  bool has_stereo_descriptor = false;
  std::vector<SoundLayout> sound{};
  bool sound_comes_first = false;
  /// With the key of test_key.hpp, as Interop does it. Each picture starts with `clear_bytes`.
  bool is_encrypted = false;
  unsigned clear_bytes = 0;
  bool states_duration = true;

  Index index = Index::footer;
  /// Zero keeps the essence in the header partition.
  unsigned units_per_partition = 0;
  /// A system item before each unit, and fill after it.
  bool has_system_items = false;
  bool has_random_index = true;
  bool repeats_metadata = false;
  unsigned run_in = 0;

  /// Of both rates.
  unsigned rate_denominator = 1;
  /// For a file with no pictures: how long its sound is, or else its timed text.
  unsigned sound_units = 0;
  std::string document{};
};

struct MxfFile {
  Data bytes;
  /// Each picture's value, or its triplet's. Its key and length are the 20 bytes before it, except
  /// in a clip.
  std::vector<archive::Extent> pictures;
  archive::Extent descriptor, last_index;
  /// The same for the frame-wrapped sound, in the order of the file.
  std::vector<archive::Extent> sound;
};

MxfFile write_mxf(const std::vector<Data>& pictures, const MxfLayout& layout = {});

/// Small codestreams that differ in a comment, and in length if `sizes_vary`.
std::vector<Data> numbered_codestreams(size_t count, bool sizes_vary = true);
/// Joins each two into one.
std::vector<Data> in_pairs(const std::vector<Data>& fields);

struct NamedLayout {
  std::string name;
  MxfLayout layout;
  unsigned codestreams_per_element = 1, elements_per_frame = 1;

  [[nodiscard]] std::vector<Data> elements(size_t frames) const;
};

/// One of each kind that the reader tells apart, all at 25 frames a second.
std::vector<NamedLayout> mxf_layouts();

}  // namespace cudaintra::test
