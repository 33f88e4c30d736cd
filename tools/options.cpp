#include "tools/options.hpp"

#include <climits>

namespace cudaintra::tool {

Log log_of(const Arguments& arguments) {
  return arguments.has("--verbose") ? jobs::log_to_stderr() : Log{};
}

jobs::Processor processor_of(const Arguments& arguments) {
  using enum jobs::Processor::Choice;
  const auto device = static_cast<int>(arguments.number("--device", 0, SHRT_MAX));
  const std::string backend = arguments.option("--backend", "auto");
  if (backend != "auto" && backend != "cpu" && backend != "cuda") {
    throw UsageError(concat("--backend takes auto, cpu or cuda, not '", backend, "'"));
  }
  const bool needs_gpu = backend == "cuda" || arguments.has("--device");
  if (needs_gpu && backend == "cpu") throw UsageError("--device names a GPU, but --backend is cpu");
  return {needs_gpu ? gpu : backend == "cpu" ? cpu : gpu_if_usable, device, log_of(arguments)};
}

Syntax with_access_options(Syntax syntax) {
  syntax.options.insert(syntax.options.end(),
                        {"--cpl", "--with", "--keys", "--kdm", "--private-key"});
  return syntax;
}

archive::Access access_of(const Arguments& arguments) {
  if (arguments.has("--kdm") != arguments.has("--private-key"))
    throw UsageError("--kdm and --private-key are needed together");
  const archive::KeyFiles files{arguments.option("--keys", ""), arguments.option("--kdm", ""),
                                arguments.option("--private-key", "")};
  return {arguments.option("--cpl", ""), arguments.option("--with", ""),
          std::make_shared<archive::KeyRing>(archive::load_keys(files))};
}

uint64_t max_pixels_of(const Arguments& arguments) {
  const std::string text = arguments.option("--max-pixels", std::to_string(kDefaultMaxPixels));
  if (const auto pixels = parse_number(text); pixels && *pixels > 0) return *pixels;
  throw UsageError(concat("--max-pixels takes a number above zero, not '", text, "'"));
}

archive::FrameRange range_of(const Arguments& arguments, const archive::TrackInfo* track) {
  const auto frame_of = [track](const std::string& word) {
    if (track == nullptr || word.find(':') == std::string::npos) return parse_number(word);
    const auto code = archive::Timecode::parse(word);
    if (!code) return parse_number(word);
    const auto frame = track->timecodes().frame_of(*code);
    if (!frame) throw UsageError(concat("no frame has the timecode ", word));
    return frame;
  };
  const std::string text = arguments.option("--frames", "0-");
  const size_t dash = text.find('-');
  const auto first = frame_of(text.substr(0, dash));
  const auto last = text.ends_with('-') && dash + 1 == text.size()
                        ? archive::FrameRange{}.last
                        : frame_of(text.substr(dash + 1));
  if (!first || !last || *first > *last)
    throw UsageError(concat("--frames takes a range such as 0-99, not '", text, "'"));
  return {*first, *last};
}

}  // namespace cudaintra::tool
