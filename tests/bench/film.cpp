#include "tests/bench/film.hpp"

#include <glib.h>

#include <future>

#include "tests/archive/package_writer.hpp"
#include "tests/archive/test_key.hpp"

namespace cudaintra::bench {
namespace {

using test::MxfLayout;

constexpr unsigned kReels = 3, kFirstPicture = 10, kFirstSound = 20;

MxfLayout layout_of(bool is_encrypted) {
  return {.edit_rate = Film::kRate,
          .sample_rate = Film::kRate,
          .stored_width = 0,
          .stored_height = 0,
          .is_encrypted = is_encrypted};
}

void write_pictures(const std::string& path, const Clip& clip, size_t first, size_t count,
                    bool is_encrypted) {
  std::vector<test::Data> frames;
  frames.reserve(count);
  for (size_t i = first; i < first + count; ++i)
    frames.emplace_back(clip.frame(i).begin(), clip.frame(i).end());
  test::write_file(path, write_mxf(frames, layout_of(is_encrypted)).bytes);
}

void write_sound(const std::string& path, const test::SoundLayout& sound, size_t frames,
                 bool is_encrypted) {
  MxfLayout layout = layout_of(is_encrypted);
  layout.sound = {sound};
  layout.sound_units = frames;
  test::write_file(path, write_mxf({}, layout).bytes);
}

std::string escaped(const std::string& path) {
  g_autofree char* text = g_uri_escape_string(path.c_str(), "/", FALSE);
  return text;
}

}  // namespace

Film::Film(const Clip& clip, size_t frames, Form form) {
  if (form == Form::picture_track) {
    write_pictures(folder_ / "track.mxf", clip, 0, frames, false);
    uri_ = "file://" + escaped(folder_ / "track.mxf");
    return;
  }
  if (frames % kReels != 0)
    throw std::runtime_error("a package's frames must be a multiple of three");
  const bool is_encrypted = form == Form::encrypted_package;
  const size_t length = frames / kReels;
  std::array<std::future<void>, kReels> writers;
  for (unsigned reel = 0; reel < kReels; ++reel) {
    writers.at(reel) = std::async(std::launch::async, [&, reel] {
      write_pictures(folder_ / concat(kFirstPicture + reel), clip, reel * length, length,
                     is_encrypted);
      write_sound(folder_ / concat(kFirstSound + reel),
                  {.rate = 48000, .channels = 6, .sample_bytes = 3}, length, is_encrypted);
    });
  }
  for (std::future<void>& writer : writers) writer.get();
  write_playlist(kReels, length, kReels, is_encrypted);
}

std::unique_ptr<Film> Film::three_hours() {
  constexpr size_t kReelFrames = size_t{20} * 60 * kRate;
  std::unique_ptr<Film> film(new Film);
  test::write_file(film->folder_ / concat(kFirstPicture),
                   write_mxf(test::numbered_codestreams(kReelFrames), layout_of(false)).bytes);
  write_sound(film->folder_ / concat(kFirstSound), {}, kReelFrames, false);
  film->write_playlist(9, kReelFrames, 1, false);
  return film;
}

void Film::write_playlist(unsigned reels, size_t reel_frames, unsigned distinct_reels,
                          bool is_encrypted) {
  std::map<unsigned, std::string> paths{{9, "cpl.xml"}};
  std::vector<std::string> assets(reels);
  for (unsigned reel = 0; reel < reels; ++reel) {
    for (const auto& [name, first] :
         {std::pair{"MainPicture", kFirstPicture}, {"MainSound", kFirstSound}}) {
      paths[first + reel] = concat(first + reel % distinct_reels);
      assets[reel] += test::dcp_asset(name, first + reel, reel_frames,
                                      is_encrypted ? test::tag("KeyId", test::kKeyId) : "",
                                      concat(kRate, " 1"));
    }
  }
  test::write_text(folder_ / "ASSETMAP.xml", test::asset_map(paths));
  test::write_text(folder_ / "cpl.xml", test::dcp_playlist(9, "Film", assets));
  test::write_text(folder_ / "keys", concat(test::kKeyId, ' ', test::kKeyDigits));
  uri_ = concat("dcp://", escaped(folder_ / ""), "?keys=", escaped(folder_ / "keys"));
}

}  // namespace cudaintra::bench
