#include "gst/archive/source_uri.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "codec/base/error.hpp"

namespace cudaintra::gst {
namespace {

struct ParsedUri {
  std::string location;
  std::vector<std::pair<std::string, std::string>> options;
};

/// Whether the text after a percent sign goes on as "06d" does.
bool is_conversion(std::string_view text) {
  const size_t end = text.find_first_not_of("0123456789");
  return end != std::string_view::npos &&
         std::string_view("diu").find(text[end]) != std::string_view::npos;
}

/// So that "%d" and "%06d" need no escaping, an escape is left as it is if it is malformed, or
/// stands for a control character and reads as a pattern's number.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool may_escape = text[at] == '%' && at + 2 < text.size();
    const int high = may_escape ? g_ascii_xdigit_value(text[at + 1]) : -1;
    const int low = may_escape ? g_ascii_xdigit_value(text[at + 2]) : -1;
    const bool is_escape = high >= 0 && low >= 0 && high + low > 0 &&
                           (high >= 2 || !is_conversion(text.substr(at + 1)));
    plain.push_back(is_escape ? static_cast<char>(16 * high + low) : text[at]);
    if (is_escape) at += 2;
  }
  return plain;
}

/// What follows a control character is escaped too, lest the two read as a pattern's number.
std::string escaped(std::string_view text) {
  std::string uri;
  bool follows_control = false;
  for (const char letter : text) {
    const auto byte = static_cast<uint8_t>(letter);
    const bool is_plain =
        g_ascii_isalnum(letter) || std::string_view("/-._~").find(letter) != std::string_view::npos;
    if (is_plain && !follows_control) {
      uri.push_back(letter);
    } else {
      constexpr std::string_view kDigits = "0123456789ABCDEF";
      uri += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
    follows_control = byte < 0x20;
  }
  return uri;
}

/// Removes and returns what precedes the separator.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

/// Empty if it names another scheme, a host or no path.
std::optional<ParsedUri> parse(std::string_view uri, std::string_view scheme) {
  const std::string start = concat(scheme, ":///");
  if (!std::ranges::equal(uri.substr(0, start.size()), start, {}, g_ascii_tolower))
    return std::nullopt;
  uri.remove_prefix(start.size() - 1);
  ParsedUri parsed{unescaped(take_until(uri, '?')), {}};
  while (!uri.empty()) {
    std::string_view value = take_until(uri, '&');
    const std::string_view name = take_until(value, '=');
    parsed.options.emplace_back(unescaped(name), unescaped(value));
  }
  return parsed;
}

/// False unless the text is a value that the option can take. With `is_trial`, sets nothing.
bool set_option(GObject* source, const UriForm& form, const std::string& name,
                const std::string& text, bool is_trial) {
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(source), name.c_str());
  if (spec == nullptr || std::ranges::count(form.options, std::string_view(spec->name)) == 0)
    return false;
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_init(&value, spec->value_type);
  // GStreamer's own form of a string has quotes and escapes, which a title may hold as text.
  if (G_VALUE_HOLDS_STRING(&value)) {
    g_value_set_string(&value, text.c_str());
  } else if (!gst_value_deserialize(&value, text.c_str()) || g_param_value_validate(spec, &value)) {
    return false;
  }
  if (!is_trial) g_object_set_property(source, spec->name, &value);
  return true;
}

}  // namespace

char* uri_of(GObject* source, const UriForm& form) {
  g_autofree char* location = nullptr;
  g_object_get(source, "location", &location, nullptr);
  if (location == nullptr) return nullptr;
  std::error_code ignored;
  std::string uri =
      concat(form.scheme, "://", escaped(std::filesystem::absolute(location, ignored).string()));
  for (char separator = '?'; const char* name : form.options) {
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(source, name, &value);
    if (g_param_value_defaults(g_object_class_find_property(G_OBJECT_GET_CLASS(source), name),
                               &value))
      continue;
    g_autofree char* text =
        G_VALUE_HOLDS_STRING(&value) ? g_value_dup_string(&value) : gst_value_serialize(&value);
    uri += concat(std::exchange(separator, '&'), name, '=', escaped(text));
  }
  return g_strdup(uri.c_str());
}

bool apply_uri(GObject* source, const UriForm& form, bool is_open, const char* uri,
               GError** error) {
  const auto refuse = [error](GstURIError code, const std::string& cause) {
    g_set_error_literal(error, GST_URI_ERROR, code, cause.c_str());
    return false;
  };
  if (is_open)
    return refuse(GST_URI_ERROR_BAD_STATE, "The URI cannot change while the source is open");
  const auto parsed = parse(uri, form.scheme);
  if (!parsed)
    return refuse(GST_URI_ERROR_BAD_URI,
                  concat("The URI must be ", form.scheme, ":///absolute/path"));
  for (const auto& [name, value] : parsed->options) {
    if (!set_option(source, form, name, value, true))
      return refuse(GST_URI_ERROR_BAD_URI,
                    concat("The URI cannot set ", name, " to '", value, "'"));
  }
  for (const auto& [name, value] : parsed->options) set_option(source, form, name, value, false);
  g_object_set(source, "location", parsed->location.c_str(), nullptr);
  return true;
}

}  // namespace cudaintra::gst
