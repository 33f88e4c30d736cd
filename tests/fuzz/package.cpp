// A package's timeline and its subtitles. The input is a playlist, and after a zero byte a subtitle
// document; the track files are fixed.
#include <algorithm>
#include <cstdlib>

#include "archive/package/programme.hpp"
#include "tests/archive/package_writer.hpp"
#include "tests/archive/test_key.hpp"

namespace cudaintra::test {
namespace {

void insist(bool condition) {
  if (!condition) std::abort();
}

/// The assets are: 1 and 2, pictures; 3 and 4, sound; 5, the subtitles.
struct Assets {
  Assets() {
    write_text(folder / "ASSETMAP",
               asset_map({{1, "1"}, {2, "2"}, {3, "3"}, {4, "4"}, {5, "5"}, {9, "cpl"}}));
    write_file(folder / "1", write_mxf(numbered_codestreams(6)).bytes);
    write_file(folder / "2", write_mxf(numbered_codestreams(6), {.is_encrypted = true}).bytes);
    write_file(
        folder / "3",
        write_mxf({}, {.sound = {{.channels = 2}}, .is_encrypted = true, .sound_units = 6}).bytes);
    write_file(folder / "4", write_mxf({}, {.sound = {{.is_clip = true}}, .sound_units = 6}).bytes);
  }

  TempFolder folder;
};

/// Each track's spans must cover the frame exactly.
void check_sound(const archive::ProgrammeInfo& info, uint64_t frame,
                 const archive::EditUnit& unit) {
  for (unsigned track = 0; track < info.sound.size(); ++track) {
    const archive::Ratio rate = info.sound[track].format->rate;
    uint64_t next = rescale(frame, info.rate, rate);
    for (const archive::SoundSpan& span : unit.sound) {
      if (span.track != track) continue;
      insist(span.first == std::exchange(next, span.first + span.samples));
      const auto load = [](const archive::SoundPiece& piece) {
        return piece.essence.file->load(piece.essence.extent);
      };
      insist(span.read(load).size == span.samples * span.format->block_bytes());
    }
    insist(next == rescale(frame + 1, info.rate, rate));
  }
}

void play(const std::string& location) try {
  const auto film = archive::open_composition(
      location, {.keys = std::make_shared<archive::KeyRing>(test_keys())});
  const uint64_t frames = film->frame_count();
  for (uint64_t step = 0; step < 16; ++step) {
    const uint64_t frame = step < 8 ? step % frames : (frames - 1) / (16 - step);
    const auto unit = film->unit(frame);
    insist(unit && unit->picture);
    check_sound(film->info(), frame, *unit);
    for (const archive::Caption& caption : unit->captions) insist(caption.begin < caption.end);
  }
  insist(!film->unit(frames));
} catch (const Error&) {
  return;
}

}  // namespace
}  // namespace cudaintra::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cudaintra::test;
  static const Assets assets;
  const uint8_t *end = data + size, *zero = std::find(data, end, 0);
  write_file(assets.folder / "cpl", {data, zero});
  write_file(assets.folder / "5", {zero == end ? end : zero + 1, end});
  play(assets.folder / "");
  return 0;
}
