#pragma once

#include <optional>
#include <span>

#include "api/shape.hpp"
#include "codec/engine/task_group.hpp"

namespace cudaintra::api {

/// One input, and what has been read of it.
struct Source {
  Bytes bytes;
  DecodeOptions options;
  std::shared_ptr<const Shaping> shaping{};
  Canvas canvas{};
  /// Null if there is an error, unless it fills a gap in a group.
  std::shared_ptr<const Shape> shape{};
  /// As DecodeJob::plan.
  std::shared_ptr<const void> plan{};
  std::optional<Error> error{};
  /// Damage that the plan shows.
  std::string damage{};
};

enum class Reading : uint8_t { headers, packets };

/// Fills in the sources from their bytes and options, on this thread if `workers` is null.
void read_sources(std::span<Source> sources, Reading reading, TaskGroup* workers);

/// Sources that have been read, in groups. It never changes.
class Batch {
 public:
  struct Group {
    /// Of its first image.
    const Shape* shape = nullptr;
    std::vector<size_t> indices{};
  };

  explicit Batch(std::vector<Source> sources);

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
  [[nodiscard]] std::optional<size_t> first_failure() const { return first_failure_; }

  /// As cudaintra_fill_gaps.
  [[nodiscard]] std::vector<Source> with_gaps_filled() const;

  /// These throw InvalidArgument for an index that is out of range.
  [[nodiscard]] const Source& source(size_t index) const;
  [[nodiscard]] cudaintra_image describe_image(size_t index) const;
  [[nodiscard]] cudaintra_structure describe_structure(size_t index) const;
  [[nodiscard]] cudaintra_group describe_group(size_t index) const;

 private:
  struct Place {
    size_t group = 0, index = 0;
  };

  std::vector<Source> sources_;
  std::vector<Place> places_;
  std::vector<Group> groups_;
  std::optional<size_t> first_failure_;
};

}  // namespace cudaintra::api
