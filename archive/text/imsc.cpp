#include <algorithm>
#include <map>
#include <sstream>

#include "archive/text/readers.hpp"

namespace cudaintra::archive {
namespace {

constexpr double kForever = 1e9;

/// What an element or a named style says; the rest is inherited.
struct Styling {
  std::optional<bool> italic, bold, underlined;

  void apply(const Styling& over) {
    if (over.italic) italic = over.italic;
    if (over.bold) bold = over.bold;
    if (over.underlined) underlined = over.underlined;
  }
};

/// What an element hands down. Times are in seconds.
struct Scope {
  double begin = 0, end = kForever;
  Styling styling{};
  bool is_in_paragraph = false, keeps_line_feeds = false;
};

class ImscReader {
 public:
  explicit ImscReader(XmlNode root) {
    document_.language = root.attribute("lang");
    read_rates(root);
    for (const XmlNode style : root["head"]["styling"].children("style"))
      styles_[style.attribute("id")] = styling_of(style);
    read(root["body"], {.keeps_line_feeds = root.attribute("space") == "preserve"}, 0);
  }

  TextDocument take() && { return std::move(document_); }

 private:
  /// TTML1 6.2.4, 6.2.5 and 6.2.10.
  void read_rates(XmlNode root) {
    const auto numbers = [root](std::string_view name, double fallback) {
      const std::string text = root.attribute(name);
      std::string_view rest = text;
      const double first = take_decimal(rest).value_or(0), second = take_decimal(rest).value_or(1);
      return first > 0 && second > 0 ? first / second : fallback;
    };
    frame_rate_ = numbers("framerate", 30) * numbers("frameratemultiplier", 1);
    tick_rate_ = numbers("tickrate", root.attribute("framerate").empty() ? 1 : frame_rate_);
  }

  /// TTML1 10.3.1.
  [[nodiscard]] std::optional<double> parse_time(std::string_view text) const {
    if (text.find(':') != std::string_view::npos) return parse_clock(text, frame_rate_);
    const auto count = take_decimal(text);
    const std::pair<std::string_view, double> metrics[] = {
        {"h", 3600},          {"m", 60}, {"s", 1}, {"ms", 1e-3}, {"f", 1 / frame_rate_},
        {"t", 1 / tick_rate_}};
    for (const auto& [metric, seconds] : metrics) {
      if (count && text.substr(0, text.find(' ')) == metric) return *count * seconds;
    }
    return std::nullopt;
  }

  /// `origin` is what the element's times count from. False if one of them is unreadable.
  bool read_times(XmlNode node, double origin, Scope& scope) const {
    bool are_readable = true;
    const auto time = [&](std::string_view name, double fallback) {
      const std::string text = node.attribute(name);
      const auto seconds = text.empty() ? fallback : parse_time(text);
      are_readable = are_readable && seconds.has_value();
      return seconds.value_or(0);
    };
    scope.begin = origin + time("begin", 0);
    scope.end =
        std::min({scope.end, origin + time("end", kForever), scope.begin + time("dur", kForever)});
    return are_readable;
  }

  [[nodiscard]] Styling styling_of(XmlNode node) const {
    Styling styling;
    std::istringstream names(node.attribute("style"));
    for (std::string name; names >> name;) {
      if (const auto found = styles_.find(name); found != styles_.end())
        styling.apply(found->second);
    }
    if (const std::string value = node.attribute("fontstyle"); !value.empty())
      styling.italic = value != "normal";
    if (const std::string value = node.attribute("fontweight"); !value.empty())
      styling.bold = value == "bold";
    if (const std::string value = node.attribute("textdecoration"); !value.empty())
      styling.underlined = value.find("underline") != std::string::npos;
    return styling;
  }

  void add_text(std::string_view text, const Scope& scope) {
    const Styling& styling = scope.styling;
    const TextStyle style{styling.italic == true, styling.bold == true, styling.underlined == true};
    while (true) {
      const size_t stop = scope.keeps_line_feeds ? text.find('\n') : std::string_view::npos;
      document_.add(text.substr(0, stop), {TextRun{"", style}, to_nanoseconds(scope.begin),
                                           to_nanoseconds(scope.end), line_});
      if (stop == std::string_view::npos) return;
      text.remove_prefix(stop + 1);
      ++line_;
    }
  }

  /// Returns when the element ends.
  double read(XmlNode node, Scope scope, double origin) {
    const std::string_view name = node.name();
    if (name.empty() && scope.is_in_paragraph) add_text(node.characters(), scope);
    if (name == "image" || !node.attribute("backgroundimage").empty()) document_.has_images = true;
    if (name == "br" || name == "p") ++line_;
    const bool is_content = name == "body" || name == "div" || name == "p" || name == "span";
    if (!is_content || node.attribute("ruby").starts_with("text")) return origin;
    if (!read_times(node, origin, scope)) {
      ++document_.untimed;
      return origin;
    }
    scope.styling.apply(styling_of(node));
    scope.is_in_paragraph = scope.is_in_paragraph || name == "p";
    if (const std::string space = node.attribute("space"); !space.empty())
      scope.keeps_line_feeds = space == "preserve";
    const bool is_sequence = node.attribute("timecontainer") == "seq";
    double last = scope.begin;
    for (const XmlNode child : node.contents())
      last = std::max(last, read(child, scope, is_sequence ? last : scope.begin));
    return node.attribute("end").empty() && node.attribute("dur").empty() ? last : scope.end;
  }

  TextDocument document_;
  double frame_rate_ = 0, tick_rate_ = 0;
  std::map<std::string, Styling> styles_;
  unsigned line_ = 0;
};

}  // namespace

TextDocument read_imsc(XmlNode root) {
  return ImscReader(root).take();
}

}  // namespace cudaintra::archive
