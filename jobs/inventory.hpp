// All that one run of `verify` is to check.
#pragma once

#include <set>

#include "codec/j2k/profile.hpp"
#include "jobs/files.hpp"
#include "jobs/frame_list.hpp"
#include "jobs/stored_hashes.hpp"

namespace cudaintra::jobs {

struct Inventory {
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

  /// `against` names a list of checksums, or is empty. Reads documents, headers and pipes. Throws
  /// std::runtime_error if the list cannot be used.
  Inventory(const std::vector<std::string>& paths, archive::Access given,
            archive::FrameRange frames, const std::string& against = "");

  archive::Access access;
  archive::FrameRange range;
  /// The rules that every frame must keep, if any.
  std::optional<j2k::Delivery> delivery;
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
  void add_other_listed_files(const std::vector<std::string>& paths);

  /// Places: of packages' folders, and of their files that have no key.
  std::set<std::string> packages_, keyless_;
  std::vector<Spool> spools_;
};

}  // namespace cudaintra::jobs
