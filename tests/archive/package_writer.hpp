// Writes the documents of small packages.
#pragma once

#include "codec/base/error.hpp"
#include "tests/archive/mxf_writer.hpp"

namespace cudaintra::test {

inline void write_text(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  write_file(path, Data(text.begin(), text.end()));
}

/// For a number from 0 to 99.
inline std::string urn(unsigned number) {
  return concat("urn:uuid:abcdef00-0000-4000-8000-0000000000", number / 10, number % 10);
}

inline std::string tag(const std::string& name, const std::string& contents) {
  return concat('<', name, '>', contents, "</", name, '>');
}

/// By the numbers of their ids.
inline std::string asset_map(const std::map<unsigned, std::string>& paths) {
  std::string assets;
  for (const auto& [number, path] : paths) {
    assets +=
        tag("Asset", tag("Id", urn(number)) + tag("ChunkList", tag("Chunk", tag("Path", path))));
  }
  return tag("AssetMap", tag("AssetList", assets));
}

inline std::string trim(uint64_t entry, uint64_t duration, const char* name = "Duration") {
  return tag("EntryPoint", concat(entry)) + tag(name, concat(duration));
}

/// `more` has any of the optional elements.
inline std::string dcp_asset(const std::string& name, unsigned asset, unsigned intrinsic,
                             const std::string& more = "", const std::string& rate = "25 1") {
  return tag(name, tag("Id", urn(asset)) + tag("EditRate", rate) +
                       tag("IntrinsicDuration", concat(intrinsic)) + more);
}

inline std::string dcp_playlist(unsigned id, const std::string& title,
                                const std::vector<std::string>& reels) {
  std::string list;
  for (const std::string& assets : reels) list += tag("Reel", tag("AssetList", assets));
  return "<CompositionPlaylist xmlns='http://www.smpte-ra.org/schemas/429-7/2006/CPL'>" +
         tag("Id", urn(id)) + tag("ContentTitleText", title) + tag("ReelList", list) +
         "</CompositionPlaylist>";
}

inline std::string imf_resource(unsigned asset, unsigned intrinsic, const std::string& more = "") {
  return tag("Resource", tag("Id", urn(asset)) + tag("TrackFileId", urn(asset)) +
                             tag("IntrinsicDuration", concat(intrinsic)) + more);
}

inline std::string imf_sequence(const std::string& name, unsigned track,
                                const std::string& resources) {
  return tag(name,
             tag("Id", urn(track)) + tag("TrackId", urn(track)) + tag("ResourceList", resources));
}

/// Each segment has sequences. `more` has any of the playlist's optional elements.
inline std::string imf_playlist_of(const std::vector<std::string>& segments,
                                   const std::string& rate, unsigned id = 9,
                                   const std::string& more = "") {
  std::string list;
  for (const std::string& sequences : segments)
    list += tag("Segment", tag("SequenceList", sequences));
  return "<CompositionPlaylist xmlns='http://www.smpte-ra.org/schemas/2067-3/2016'>" +
         tag("Id", urn(id)) + tag("ContentTitle", "Master") + more + tag("EditRate", rate) +
         tag("SegmentList", list) + "</CompositionPlaylist>";
}

/// Each segment has picture resources.
inline std::string imf_playlist(unsigned id, std::vector<std::string> segments) {
  for (std::string& resources : segments)
    resources = imf_sequence("MainImageSequence", 0, resources);
  return imf_playlist_of(segments, "25 1", id);
}

/// An Interop subtitle of one line. Times are seconds and ticks of 4 ms, such as "01:125".
inline std::string cinema_subtitle(const std::string& in, const std::string& out,
                                   const std::string& text) {
  return concat("<Subtitle TimeIn='00:00:", in, "' TimeOut='00:00:", out, "'>", tag("Text", text),
                "</Subtitle>");
}

}  // namespace cudaintra::test
