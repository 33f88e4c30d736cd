#include "archive/sequence/names.hpp"
#include "archive/text/readers.hpp"
#include "codec/base/error.hpp"

namespace cudaintra::archive {
namespace {

double number_in(const std::string& text) {
  std::string_view digits = text;
  return take_decimal(digits).value_or(0);
}

class CinemaReader {
 public:
  explicit CinemaReader(XmlNode root) {
    document_.language = root["Language"].text();
    // Interop counts ticks of 4 ms.
    units_a_second_ = root.name() == "DCSubtitle" ? 250 : number_in(root["TimeCodeRate"].text());
    if (units_a_second_ <= 0) units_a_second_ = number_in(root["EditRate"].text());
    if (units_a_second_ <= 0) fail(Fault::damaged, "its document has no TimeCodeRate");
    if (root.name() == "SubtitleReel") start_ = start_time(root);
    read(root, {}, false);
  }

  TextDocument take() && { return std::move(document_); }

 private:
  using Place = TextDocument::TimedRun;

  /// ST 428-7's default is an hour, but some writers that leave it out count from zero.
  [[nodiscard]] double start_time(XmlNode root) const {
    constexpr double kHour = 3600;
    if (const auto stated = parse_clock(root["StartTime"].text(), units_a_second_)) return *stated;
    const auto first =
        parse_clock(root.descendant("Subtitle").attribute("timein"), units_a_second_);
    return first >= kHour ? kHour : 0;
  }

  static void read_font(XmlNode font, TextStyle& style) {
    const auto set = [&](bool& flag, std::string_view name, std::string_view off) {
      if (const std::string value = lower_case(font.attribute(name)); !value.empty())
        flag = value != off;
    };
    set(style.is_italic, "italic", "no");
    set(style.is_bold, "weight", "normal");
    set(style.is_underlined, "underlined", "no");
    set(style.is_underlined, "underline", "no");
  }

  bool read_times(XmlNode subtitle, Place& place) {
    const auto in = parse_clock(subtitle.attribute("timein"), units_a_second_);
    const auto out = parse_clock(subtitle.attribute("timeout"), units_a_second_);
    if (!in || !out) {
      ++document_.untimed;
      return false;
    }
    place.begin = to_nanoseconds(*in - start_);
    place.end = to_nanoseconds(*out - start_);
    return true;
  }

  static double height_of(XmlNode text) {
    const std::string edge = lower_case(text.attribute("valign"));
    const double distance = number_in(text.attribute("vposition"));
    if (edge == "bottom") return 100 - distance;
    return edge == "top" ? distance : 50 + distance;
  }

  /// A Font may stand around anything, and within a Text.
  void read(XmlNode node, Place place, bool is_in_text) {
    const std::string_view name = node.name();
    if (name == "Image") document_.has_images = true;
    // A ruby annotation has no place in a line of plain text.
    if (name == "Rt" || (name == "Subtitle" && !read_times(node, place))) return;
    if (name == "Font") read_font(node, place.run.style);
    if (name == "Text") {
      place.line = ++lines_;
      place.height = height_of(node);
      is_in_text = true;
    }
    if (is_in_text) document_.add(name == "Space" ? " " : node.characters(), place);
    for (const XmlNode child : node.contents()) read(child, place, is_in_text);
  }

  TextDocument document_;
  double units_a_second_ = 0, start_ = 0;
  unsigned lines_ = 0;
};

}  // namespace

TextDocument read_cinema_subtitles(XmlNode root) {
  return CinemaReader(root).take();
}

}  // namespace cudaintra::archive
