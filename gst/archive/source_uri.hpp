// scheme:///path, for a source with a `location`. A query sets its other properties.
#pragma once

#include <gst/gst.h>

#include <span>
#include <string_view>

namespace cudaintra::gst {

struct UriForm {
  std::string_view scheme;
  /// The properties that the query can set.
  std::span<const char* const> options;
};

/// The absolute location and each option that is not at its default, for the caller to free. Null
/// if there is no location.
char* uri_of(GObject* source, const UriForm& form);
/// Sets nothing if the source is open, or if any part of the URI is wrong.
bool apply_uri(GObject* source, const UriForm& form, bool is_open, const char* uri, GError** error);

}  // namespace cudaintra::gst
