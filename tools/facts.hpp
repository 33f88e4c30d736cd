#pragma once

#include <nlohmann/json.hpp>

#include "codec/base/error.hpp"

namespace cudaintra::tool {

using Json = nlohmann::ordered_json;

/// What `info` finds: printed a line at a time, or gathered into one JSON document.
class Facts {
 public:
  explicit Facts(bool as_json) : as_json_(as_json) {}

  /// Starts the facts of a composition, a track or a still.
  void start(const char* kind, const std::string& path);

  /// A line, and a field whose key is its name with underscores. A lone number stays one.
  template <typename... Parts>
  void add(std::string_view name, const Parts&... value) {
    line(name, value...);
    if constexpr (sizeof...(Parts) == 1 && (std::is_integral_v<Parts> && ...)) {
      field(name) = Json(value...);
    } else {
      field(name) = concat(value...);
    }
  }

  /// Only for people.
  template <typename... Parts>
  void line(std::string_view name, const Parts&... value) const {
    print(name, concat(value...));
  }

  /// Only for scripts.
  Json& field(std::string_view name);
  void note(const std::string& text);
  /// Goes to standard error either way.
  void fail(const std::string& cause);

  /// Returns whether nothing has failed.
  bool finish();

 private:
  void print(std::string_view name, const std::string& value) const;

  bool as_json_;
  Json items_ = Json::array(), errors_ = Json::array();
};

}  // namespace cudaintra::tool
