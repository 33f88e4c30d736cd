#include "jobs/first_frame.hpp"

#include <filesystem>
#include <system_error>

#include "codec/base/error.hpp"
#include "jobs/files.hpp"

namespace cudaintra::jobs {
namespace {

/// Empty for an ordinary still, which the codec reads whole: it may be larger than a framer lets a
/// frame be.
std::optional<archive::Blob> first_of_several(const archive::TrackSource& source) {
  const auto track = archive::open_track(source, {0, source.is_composition ? 0U : 1U});
  const auto next_picture = [&track] {
    std::optional<archive::Element> element = track->next();
    while (element && !element->frames) element = track->next();
    return element;
  };
  const std::optional<archive::Element> first = next_picture();
  if (!first) fail(Fault::damaged, "it holds no frame");
  if (!first->load) fail(Fault::damaged, "frame 0: ", first->damage);
  archive::Blob frame = first->load(*std::make_shared<HostPool>());
  if (!frame.is_still && !source.is_composition && !archive::is_mxf_file(source.name) &&
      !next_picture())
    return std::nullopt;
  if (!frame.damage.empty()) fail(Fault::damaged, "frame 0: ", frame.damage);
  return frame;
}

}  // namespace

archive::Blob read_first_frame(const std::string& path, const archive::Access& access) {
  const archive::TrackSource source{.name = path,
                                    .is_composition = archive::is_package(path, access),
                                    .access = access,
                                    .is_glanced_at = true};
  try {
    std::error_code ignored;
    if (source.is_composition || std::filesystem::is_regular_file(path, ignored)) {
      if (const auto frame = first_of_several(source)) return *frame;
    }
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot read " + path);
  }
  const auto file = std::make_shared<std::vector<uint8_t>>(read_file(path));
  return {{file, file->data()}, file->size()};
}

}  // namespace cudaintra::jobs
