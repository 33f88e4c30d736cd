#include "codec/base/error.hpp"
#include "tools/movie_track.hpp"

namespace cudaintra::tool {

std::unique_ptr<archive::Track> open_movie(const archive::TrackSource& /*source*/,
                                           archive::FrameRange /*range*/) {
  fail(Fault::unsupported,
       "this build has no GStreamer, so of video containers only MXF can be read");
}

}  // namespace cudaintra::tool
