// Folders of numbered frames.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "archive/sequence/timecode.hpp"

namespace cudaintra::archive {

/// Whether the name has an extension of JPEG 2000 or JPEG XR, in any letter case, and is not
/// hidden.
bool is_frame_name(std::string_view name);
bool has_extension(std::string_view name, std::string_view lower_case_extension);

/// Files of one folder whose names differ only in what counts the frames.
struct Sequence {
  struct File {
    uint64_t number = 0;
    std::string name;
  };

  /// Numbers that no file has, both included.
  struct Gap {
    uint64_t first = 0, last = 0;
  };

  std::string folder;
  /// Such as "reel_%06d.j2c". A file with no number is a sequence of one, under its own name.
  std::string pattern;
  /// In ascending order, and never empty.
  std::vector<File> files;
  /// If the names hold timecodes, how they became numbers.
  std::optional<TimecodeScale> timecode{};
  /// The files are separate pictures, numbered here from 0 in the order of their own numbers.
  bool is_scattered = false;
  /// What the user should know of how the names were taken.
  std::string note{};

  [[nodiscard]] std::string path(size_t file) const;
  /// From the first number to the last, with the gaps.
  [[nodiscard]] uint64_t length() const { return files.back().number - files.front().number + 1; }
  /// The file at a position counted from the first number, or the one before the gap there.
  [[nodiscard]] size_t file_at(uint64_t position) const;
  [[nodiscard]] std::vector<Gap> gaps() const;
  /// Such as "5, 9-12". A long list is cut short.
  [[nodiscard]] std::string list(const std::vector<Gap>& gaps) const;
  /// Only one that is still being put together does.
  [[nodiscard]] bool repeats_a_number() const;
};

/// Sorts names into sequences, in the order of their patterns. Other names are passed over.
std::vector<Sequence> group_sequences(const std::string& folder,
                                      const std::vector<std::string>& names);

struct FolderListing {
  /// Names, in no order. A link counts as what it leads to, and a broken one is also a file.
  std::vector<std::string> files, folders, broken_links;
};

/// Throws Error.
FolderListing list_folder(const std::string& folder);

/// Whether the last part of the path has a "%d" or a "%0Nd".
bool is_pattern(const std::string& location);

struct ChosenSequence {
  Sequence sequence;
  /// Names the lone pictures beside it, if there are any.
  std::string warning;
};

/// The one sequence of a folder, the one that a pattern matches, or the one that a file is part of.
/// Throws an Error that names the candidates if there are several.
ChosenSequence open_sequence(const std::string& location);

}  // namespace cudaintra::archive
