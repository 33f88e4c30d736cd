#include <algorithm>

#include "archive/mxf/metadata.hpp"
#include "archive/package/package.hpp"
#include "gst/archive/elements.hpp"
#include "gst/parser/frame_parser.hpp"

namespace cudaintra::gst {
namespace {

/// A read that reaches past what the typefinder has been given yields nothing.
class PeekedBytes final : public archive::ByteSource {
 public:
  explicit PeekedBytes(GstTypeFind* find) : find_(find) {}

  Bytes read(uint64_t offset, std::span<uint8_t> into) override {
    if (into.empty()) return {};
    const uint8_t* data = gst_type_find_peek(find_, static_cast<gint64>(offset), into.size());
    if (data == nullptr) return {};
    std::copy_n(data, into.size(), into.begin());
    return into;
  }
  std::optional<uint64_t> size() override { return std::nullopt; }

 private:
  GstTypeFind* find_;
};

void find_mxf(GstTypeFind* find, void* /*data*/) {
  PeekedBytes bytes(find);
  if (archive::is_playable_mxf(bytes))
    gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_MAXIMUM, kMxfTrackMediaType);
}

void find_playlist(GstTypeFind* find, void* /*data*/) {
  constexpr size_t kShortestPlaylist = 256;
  for (size_t size = archive::kPlaylistHeadBytes; size >= kShortestPlaylist; size /= 2) {
    const uint8_t* head = gst_type_find_peek(find, 0, size);
    if (head == nullptr) continue;
    if (archive::starts_playlist({head, size}))
      gst_type_find_suggest_empty_simple(find, GST_TYPE_FIND_MAXIMUM, kPlaylistMediaType);
    return;
  }
}

}  // namespace

// The stock typefinders are certain too, so ours must come first by rank and by extension.
bool register_archive_typefinders(GstPlugin* plugin) {
  const auto add = [plugin](const char* type, GstTypeFindFunction find, const char* extension) {
    const Ref<GstCaps> caps(gst_caps_new_empty_simple(type));
    return gst_type_find_register(plugin, type, kTypefinderRank, find, extension, caps.get(),
                                  nullptr, nullptr) != 0;
  };
  return add(kMxfTrackMediaType, find_mxf, "mxf") && add(kPlaylistMediaType, find_playlist, "xml");
}

}  // namespace cudaintra::gst
