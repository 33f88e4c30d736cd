// Writes a small MXF file of each layout into a folder, and inputs for the package target, as
// seeds for fuzzing.
#include <iostream>

#include "tests/archive/package_writer.hpp"

namespace cudaintra::test {
namespace {

void write_sound_seeds(const std::filesystem::path& folder) {
  const SoundLayout labelled{
      .channels = 2, .labels = {"R", "VIN"}, .assignment = 1, .language = "en"},
      clip{.is_clip = true};
  const MxfLayout ntsc{.edit_rate = 30000, .sound = {labelled, {}, clip}, .rate_denominator = 1001};
  write_file(folder / "sound.mxf", write_mxf(numbered_codestreams(6), ntsc).bytes);
  write_file(folder / "sound_first.mxf",
             write_mxf(numbered_codestreams(3), {.sound = {{}}, .sound_comes_first = true}).bytes);
  write_file(folder / "clip_alone.mxf", write_mxf({}, {.sound = {clip}, .sound_units = 6}).bytes);
  write_file(folder / "sound_alone.mxf",
             write_mxf({}, {.sound = {{}, {}}, .is_encrypted = true, .sound_units = 6}).bytes);
}

/// tests/fuzz/package.cpp has the assets.
void write_package_seeds(const std::filesystem::path& folder) {
  const std::string marker = tag("Marker", tag("Label", "FFOC") + tag("Offset", "2"));
  const auto reel = [&](unsigned picture, unsigned sound) {
    return dcp_asset("MainPicture", picture, 6, trim(1, 4)) +
           dcp_asset("MainSound", sound, 6, trim(2, 4)) + dcp_asset("MainSubtitle", 5, 6) +
           dcp_asset("MainMarkers", 8, 6, tag("MarkerList", marker));
  };
  const std::string dcp = dcp_playlist(9, "Film", {reel(1, 3), reel(2, 4)}) + '\0';
  const std::string subtitles =
      tag("Font", cinema_subtitle("00:010", "00:040", "a <Font Italic='yes'>b</Font>"));
  write_text(folder / "interop", dcp + tag("DCSubtitle", subtitles));
  write_text(folder / "smpte",
             dcp + tag("SubtitleReel",
                       tag("TimeCodeRate", "250") + tag("StartTime", "0:0:0:1") + subtitles));
  const std::string twice = tag("RepeatCount", "2");
  const std::string segment =
      imf_sequence("MainImageSequence", 1, imf_resource(1, 6, twice)) +
      imf_sequence("MainAudioSequence", 2,
                   imf_resource(4, 100, twice + tag("EditRate", "1200 1")) + imf_resource(3, 6)) +
      imf_sequence("SubtitlesSequence", 3, imf_resource(5, 6, twice)) +
      imf_sequence("MarkerSequence", 4, imf_resource(8, 6, marker));
  write_text(folder / "imf",
             imf_playlist_of({segment}, "30000 1001") + '\0' +
                 "<tt frameRate='24'><body timeContainer='seq'><p dur='2f'>a<br/>b</p><p "
                 "begin='9ms'><span end='0:0:1:2'>c</span></p></body></tt>");
}

}  // namespace
}  // namespace cudaintra::test

int main(int argc, char** argv) {
  using namespace cudaintra::test;
  if (argc != 2) {
    std::cerr << "Usage: mxf_seeds FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  for (NamedLayout& named : mxf_layouts()) {
    named.layout.properties = {{0x320D, "00000002000000040000001500000248"},
                               {0x3219, "060e2b340401010d0401010103040000"},
                               {0x8001, "21349baa199608fc8a483908"},
                               {0x8002, "3d134042"},
                               {0x8005, "03e8"}};
    write_file(folder / (named.name + ".mxf"), write_mxf(named.elements(6), named.layout).bytes);
  }
  write_sound_seeds(folder);
  write_package_seeds(folder);
  const MxfLayout encrypted{.sound = {{}}, .is_encrypted = true, .clear_bytes = 60};
  write_file(folder / "encrypted.mxf", write_mxf(numbered_codestreams(4), encrypted).bytes);
}
