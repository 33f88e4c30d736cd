#include "archive/sequence/sequence.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "archive/limits.hpp"
#include "archive/sequence/names.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

namespace fs = std::filesystem;
using Text = std::string_view;

/// Of the gaps or sequences that one message names.
constexpr size_t kMostListed = 12;

template <typename Item, typename Name>
std::string list_some(const std::vector<Item>& items, const Name& name) {
  std::string list;
  for (size_t i = 0; i < std::min(items.size(), kMostListed); ++i) {
    list += concat(i == 0 ? "" : ", ", name(items[i]));
  }
  return items.size() > kMostListed ? concat(list, " and ", items.size() - kMostListed, " more")
                                    : list;
}

std::string list_sequences(const std::vector<Sequence>& sequences) {
  return list_some(sequences, [](const Sequence& sequence) {
    const size_t count = sequence.files.size();
    return count == 1 ? sequence.pattern : concat(sequence.pattern, " (", count, " files)");
  });
}

/// Has no files if none matches.
Sequence match_pattern(const std::string& folder, const Pattern& pattern) {
  const std::string prefix = lower_case(pattern.prefix), suffix = lower_case(pattern.suffix);
  const auto counter = [&](Text name) {
    return NameField{prefix.size(),
                     name.size() - std::min(name.size(), prefix.size() + suffix.size())};
  };
  Sequence sequence{folder, "", {}};
  for (const std::string& name : list_folder(folder).files) {
    const std::string lowered = lower_case(name);
    const NameField field = counter(name);
    if (field.size > 0 && field.size <= kMostDigits && lowered.starts_with(prefix) &&
        lowered.ends_with(suffix) && field.in(name).find_first_not_of(kDigits) == Text::npos) {
      sequence.files.push_back({number_of(field.in(name)), name});
    }
  }
  std::ranges::sort(sequence.files, {}, &Sequence::File::number);
  if (sequence.repeats_a_number()) {
    std::erase_if(sequence.files, [&](const Sequence::File& file) {
      return !file.name.starts_with(pattern.prefix) || !file.name.ends_with(pattern.suffix) ||
             counter(file.name).size != std::max(pattern.width, std::to_string(file.number).size());
    });
  }
  if (sequence.files.empty()) return sequence;
  const std::string& first = sequence.files.front().name;
  sequence.pattern = sequence.files.size() == 1 ? first : pattern_of(first, {counter(first)});
  return sequence;
}

/// A pattern for a timecode, or with several conversions, must be the one that the folder gives.
Sequence sequence_named(const std::string& folder, const std::string& name,
                        const Pattern& pattern) {
  Sequence plain = match_pattern(folder, pattern);
  if (!plain.files.empty() && plain.gaps().empty()) return plain;
  for (Sequence& sequence : group_sequences(folder, list_folder(folder).files)) {
    const bool is_named = lower_case(sequence.pattern) == lower_case(name);
    if (is_named && (plain.files.empty() || sequence.timecode)) return std::move(sequence);
  }
  if (plain.files.empty())
    fail(Fault::unsupported, "no file matches ", (fs::path(folder) / name).string());
  return plain;
}

Sequence sequence_with(const std::string& folder, const std::string& name) {
  for (Sequence& sequence : group_sequences(folder, list_folder(folder).files)) {
    if (std::ranges::count(sequence.files, name, &Sequence::File::name) > 0) {
      return std::move(sequence);
    }
  }
  return {folder, name, {{0, name}}};
}

ChosenSequence only_sequence(const std::string& folder) {
  std::vector<Sequence> sequences = group_sequences(folder, list_folder(folder).files);
  if (sequences.empty()) {
    fail(Fault::unsupported, folder, " holds no file named as JPEG 2000 or JPEG XR; for another ",
         "extension give a pattern, such as frame_%06d.bin");
  }
  const auto is_long = [](const Sequence& sequence) { return sequence.files.size() > 1; };
  if (sequences.size() == 1) return {std::move(sequences.front()), ""};
  if (std::ranges::count_if(sequences, is_long) != 1) {
    std::ranges::stable_partition(sequences, is_long);
    fail(Fault::unsupported, folder, " holds ", sequences.size(),
         " sequences, so name one: ", list_sequences(sequences));
  }
  const auto chosen = std::ranges::find_if(sequences, is_long);
  Sequence sequence = std::move(*chosen);
  sequences.erase(chosen);
  std::string warning =
      concat("not part of ", sequence.pattern, " and left out: ", list_sequences(sequences));
  return {std::move(sequence), std::move(warning)};
}

ChosenSequence choose_sequence(const std::string& location) {
  std::error_code cause;
  const fs::file_status status = fs::status(location, cause);
  if (fs::is_directory(status)) return only_sequence(location);
  const fs::path path(location);
  const std::string folder = path.has_parent_path() ? path.parent_path() : ".";
  if (fs::exists(status)) return {sequence_with(folder, path.filename()), ""};
  const auto pattern = parse_pattern(path.filename().native());
  if (!pattern) fail(Fault::unsupported, "cannot read ", location, ": ", cause.message());
  return {sequence_named(folder, path.filename(), *pattern), ""};
}

}  // namespace

bool has_extension(Text name, Text lower_case_extension) {
  return lower_case(name).ends_with(lower_case_extension);
}

bool is_frame_name(Text name) {
  constexpr std::array kExtensions{".j2c", ".j2k", ".jpc", ".jp2", ".jpx", ".jpf",
                                   ".jph", ".jhc", ".jxr", ".wdp", ".hdp"};
  const size_t dot = name.rfind('.');
  return dot != Text::npos && !name.starts_with('.') &&
         std::ranges::count(kExtensions, lower_case(name.substr(dot))) > 0;
}

std::string Sequence::path(size_t file) const {
  return fs::path(folder) / files[file].name;
}

size_t Sequence::file_at(uint64_t position) const {
  const auto after =
      std::ranges::upper_bound(files, files.front().number + position, {}, &File::number);
  return after - files.begin() - 1;
}

std::vector<Sequence::Gap> Sequence::gaps() const {
  std::vector<Gap> found;
  for (size_t i = 1; i < files.size(); ++i) {
    const Gap gap{files[i - 1].number + 1, files[i].number - 1};
    if (gap.first <= gap.last) found.push_back(gap);
  }
  return found;
}

bool Sequence::repeats_a_number() const {
  return std::ranges::adjacent_find(files, {}, &File::number) != files.end();
}

std::string Sequence::list(const std::vector<Gap>& gaps) const {
  const auto spell = [this](uint64_t number) {
    return timecode ? timecode->spell(number) : concat(number);
  };
  return list_some(gaps, [&](const Gap& gap) {
    return gap.first == gap.last ? spell(gap.first)
                                 : concat(spell(gap.first), '-', spell(gap.last));
  });
}

FolderListing list_folder(const std::string& folder) {
  FolderListing listing;
  try {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::error_code ignored;
      (entry.is_directory(ignored) ? listing.folders : listing.files)
          .push_back(entry.path().filename());
      if (entry.is_symlink(ignored) && !entry.exists(ignored))
        listing.broken_links.push_back(entry.path().filename());
    }
  } catch (const fs::filesystem_error& error) {
    fail(Fault::unsupported, "cannot read ", folder, ": ", error.code().message());
  }
  return listing;
}

bool is_pattern(const std::string& location) {
  return parse_pattern(fs::path(location).filename().native()).has_value();
}

ChosenSequence open_sequence(const std::string& location) {
  ChosenSequence chosen = choose_sequence(location);
  const Sequence& sequence = chosen.sequence;
  if (sequence.length() > kMaxFrames) {
    fail(Fault::over_limit, "the numbers of ", sequence.pattern, " run from ",
         sequence.files.front().number, " to ", sequence.files.back().number,
         ", which is more than 2^32 frames");
  }
  return chosen;
}

}  // namespace cudaintra::archive
