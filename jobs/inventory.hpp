// All that one run of `verify` is to check.
#pragma once

#include <set>

#include "codec/j2k/profile.hpp"
#include "jobs/files.hpp"
#include "jobs/frame_list.hpp"
#include "jobs/stored_hashes.hpp"

namespace cudaintra::jobs {

/// Whether it is an MXF file of sound or data. One that cannot be read is left for its track to say
/// why.
bool has_no_picture(const archive::TrackSource& source);

struct VerifyOptions {
  std::vector<std::string> paths;
  archive::Access access = archive::Access();
  archive::FrameRange range{};
  /// The rules that every frame must keep, if any.
  std::optional<j2k::Delivery> delivery{};
  uint64_t max_pixels = kDefaultMaxPixels;
  /// Paths, or empty: a list of checksums to compare with, and the list and the page to write.
  std::string against{}, framemd5{}, page{};
};

struct Inventory : VerifyOptions {
  /// A file that has no picture to decode: sound, subtitles, a document, or what lacks its key.
  struct OtherFile {
    std::string path;
    /// It is encrypted, and only its hash and its structure can be checked.
    bool lacks_key = false;
  };

  /// What is known to be wrong with a package or one of its files, or is noted of it.
  struct Audit {
    archive::TrackInfo subject;
    std::vector<Problem> problems{};
  };

  /// Reads documents, headers and pipes. Throws std::runtime_error if the list cannot be used, or
  /// an output is one of the inputs.
  explicit Inventory(VerifyOptions options);

  [[nodiscard]] bool needs_checksums() const { return !framemd5.empty() || frame_list; }

  std::vector<archive::TrackSource> tracks;
  std::vector<OtherFile> others;
  std::vector<Audit> audits;
  StoredHashes hashes;
  /// At most one of these is set.
  std::optional<FrameList> frame_list;
  std::string manifest;
  std::vector<std::string> notes;

 private:
  void read_list(const std::string& path);
  void add_path(const std::string& path);
  void add_package(const std::string& location);
  void add_folder(const std::string& folder);
  bool passes_over(const archive::TrackSource& source);
  void sort_out_tracks();
  void add_other_listed_files();

  /// Places: of packages' folders, and of their files that have no key.
  std::set<std::string> packages_, keyless_;
  std::vector<Spool> spools_;
};

}  // namespace cudaintra::jobs
