#pragma once

#include "archive/track.hpp"
#include "tools/facts.hpp"

namespace cudaintra::tool {

/// A line such as "24/1", and a field of two numbers.
void add_ratio(Facts& facts, std::string_view name, archive::Ratio ratio);

/// Throws Error if no playlist can be read.
void describe_package(Facts& facts, const std::string& path, const archive::Access& access);

}  // namespace cudaintra::tool
