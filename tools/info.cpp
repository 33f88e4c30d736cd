// `cudaintra info`: prints what the headers of a frame, an MXF file, a folder or a package say.
#include <cmath>
#include <iomanip>
#include <limits>

#include "archive/limits.hpp"
#include "archive/mxf/reader.hpp"
#include "archive/package/package.hpp"
#include "archive/sequence/sequence.hpp"
#include "archive/track.hpp"
#include "codec/codecs.hpp"
#include "codec/pixels/color_signal.hpp"
#include "jobs/first_frame.hpp"
#include "tools/command.hpp"
#include "tools/options.hpp"
#include "tools/package_info.hpp"

namespace cudaintra::tool {
namespace {

const char* name_of(SampleType type) {
  switch (type.encoding) {
    case Encoding::fixed_point:
      return "fixed point";
    case Encoding::half:
    case Encoding::single:
      return "floating point";
    case Encoding::rgbe:
      return "RGBE";
    default:
      return type.is_signed ? "signed" : "unsigned";
  }
}

/// A run of like components shares a line.
void add_components(Facts& facts, const std::vector<Component>& components) {
  facts.line("components", components.size());
  for (const Component& c : components) {
    facts.field("components")
        .push_back({{"width", c.width},
                    {"height", c.height},
                    {"depth", c.type.depth},
                    {"type", name_of(c.type)},
                    {"subsampling", {c.dx, c.dy}}});
  }
  for (size_t first = 0, last = 0; first < components.size(); first = ++last) {
    const Component& c = components[first];
    while (last + 1 < components.size() && components[last + 1] == c) ++last;
    facts.line(
        first == last ? concat("component ", first) : concat("components ", first, '-', last),
        c.width, 'x', c.height, ", ", c.type.depth, "-bit ", name_of(c.type),
        c.dx * c.dy > 1 ? concat(", subsampled ", c.dx, 'x', c.dy) : "");
  }
}

/// Says what decided each label of the frame's own format.
void add_evidence(Facts& facts, const Presentation& presentation) {
  const ColorSignal& signal = presentation.signal;
  const Presentation::Evidence& evidence = presentation.evidence;
  facts.add("colour decided by", evidence.space);
  if (const char* conversion = name_of(presentation.conversion))
    return facts.add("conversion", conversion);
  facts.add("colour primaries", name_of_primaries(signal.primaries), ", by ", evidence.primaries);
  facts.add("colour transfer", name_of_transfer(signal.transfer), ", by ", evidence.transfer);
  if (presentation.is_yuv())
    facts.add("colour matrix", name_of_matrix(signal.matrix), ", by ", evidence.matrix);
  facts.add("colour range", signal.range == ColorSignal::Range::full ? "full" : "narrow", ", by ",
            evidence.range);
  if (presentation.target) facts.add("conversion", "converted to PQ RGB with BT.2020 primaries");
}

void add_presentation(Facts& facts, const FrameHeader& header, ColorOptions color, const Log& log) {
  const ImageInfo& image = header.image;
  color.from_pq = header.is_pq;
  const Presentation presentation = present(image, color);
  LOG_AT(log, info, "colour: ", explain(presentation));
  facts.add("colour", name_of(presentation.color_space),
            presentation.has_alpha() ? " with alpha" : "",
            image.icc_profile.empty() ? "" : ", ICC profile", header.is_pq ? " (BT.2100 PQ)" : "");
  add_evidence(facts, presentation);
  facts.add("video format", presentation.formats.front()->name);
  for (const std::string& warning : presentation.warnings) facts.note(warning);
}

void add_frame(Facts& facts, Bytes frame, const Log& log, const ColorOptions& color = {}) {
  const Codec& codec = codec_of(frame);
  // Nothing is decoded, so no frame is too large.
  const FrameHeader header = codec.inspect(frame, {.max_pixels = kAnySize});
  const ImageInfo& image = header.image;
  const FileDescription file = codec.describe_file(frame);
  facts.add("format", file.format);
  facts.line("size", image.width, 'x', image.height);
  facts.field("size") = {image.width, image.height};
  if (image.x0 != 0 || image.y0 != 0) facts.add("origin", image.x0, ',', image.y0);
  const auto add_details = [&facts](const auto& details) {
    for (const auto& [name, value] : details) {
      facts.line(name, value);
      facts.field("details")[std::string(name)] = value;
    }
  };
  add_details(file.facts);
  add_components(facts, image.components);
  add_presentation(facts, header, color, log);
  add_details(codec.describe_coding(frame));
}

std::string describe_structure(const archive::MxfTrack& track) {
  using archive::FrameStructure;
  if (track.structure == FrameStructure::progressive) return "progressive";
  if (track.structure == FrameStructure::stereo) return "stereoscopic";
  return concat("interlaced, ", track.is_bottom_field_first ? "bottom" : "top", " field first",
                track.has_field_codestreams() ? ", a codestream for each field" : "");
}

void add_code_point(Facts& facts, std::string_view name, uint8_t code,
                    std::string (*name_of_code)(uint8_t)) {
  if (code != ColorSignal::kUnspecified) facts.add(name, name_of_code(code));
}

void add_color(Facts& facts, const archive::PictureColor& color) {
  const ColorSignal& signal = color.signal;
  add_code_point(facts, "primaries", signal.primaries, name_of_primaries);
  add_code_point(facts, "transfer", signal.transfer, name_of_transfer);
  add_code_point(facts, "matrix", signal.matrix, name_of_matrix);
  if (signal.range != ColorSignal::Range::unknown) {
    facts.add("range", signal.range == ColorSignal::Range::full ? "full" : "narrow");
  }
  if (const auto& display = color.mastering) {
    facts.add("mastering display", display->min_luminance / 1e4, " to ",
              display->max_luminance / 1e4, " cd/m2");
  }
  if (color.light) {
    facts.add("content light", "MaxCLL ", color.light->max_level, ", MaxFALL ",
              color.light->max_frame_average);
  }
}

void add_sound(Facts& facts, const archive::HeaderMetadata& metadata) {
  facts.field("sound") = Json::array();
  for (const archive::SoundDescriptor& track : metadata.sound) {
    const archive::SoundFormat& format = track.format;
    std::string order;
    for (const archive::SoundChannel channel : format.channels)
      order += concat(order.empty() ? "" : " ", symbol_of(channel));
    facts.line("sound", format.rate.numerator, " Hz, ", 8 * format.sample_bytes, "-bit, ", order,
               ", by ", name_of(format.evidence), track.language.empty() ? "" : ", ",
               track.language);
    facts.field("sound").push_back(
        {{"rate", format.rate.numerator},
         {"bits", 8 * format.sample_bytes},
         {"channels", format.channels.size()},
         {"order", order},
         {"language", track.language.empty() ? Json() : Json(track.language)}});
  }
}

void add_bit_rate(Facts& facts, archive::MxfReader& reader) {
  const archive::Ratio rate = reader.track().frame_rate;
  if (!rate.is_known() || reader.frame_count() == 0) return;
  const archive::PictureBytes bytes = reader.measure_pictures();
  const double scale = 8.0 * rate.numerator / rate.denominator;
  const int64_t mean = std::llround(scale * bytes.total / reader.frame_count()),
                peak = std::llround(scale * bytes.most);
  facts.line("bit rate", std::fixed, std::setprecision(1), "mean ", mean / 1e6, ", peak ",
             peak / 1e6, " Mbit/s");
  facts.field("bit rate") = {{"mean", mean}, {"peak", peak}};
}

void add_mxf(Facts& facts, const std::string& path, const archive::Access& access, const Log& log) {
  archive::FileSource file(path);
  const archive::MxfHeader header(file);
  if (header.lacks_picture() && !header.metadata.sound.empty()) {
    facts.add("container", "MXF", header.metadata.is_encrypted ? ", encrypted" : "");
    add_sound(facts, header.metadata);
  }
  archive::MxfReader reader(file, header, *access.keys);
  const archive::MxfTrack& track = reader.track();
  const auto first = reader.frame(0);
  reader.frame(archive::kMaxFrames);  // Finds the true end.
  facts.add("container", "MXF", reader.cipher() ? ", encrypted" : "",
            track.has_sound ? ", with sound" : "");
  facts.add("frames", reader.frame_count());
  add_ratio(facts, "frame rate", track.frame_rate);
  add_bit_rate(facts, reader);
  facts.line("frame size", track.width, 'x', track.height);
  facts.field("frame size") = {track.width, track.height};
  add_ratio(facts, "pixel aspect ratio", track.pixel_aspect_ratio);
  facts.add("structure", describe_structure(track));
  add_color(facts, track.color);
  add_sound(facts, header.metadata);
  for (const std::string& note : {reader.header_damage(), reader.shortfall()}) {
    if (!note.empty()) facts.note(note);
  }
  if (!first) return;
  add_frame(facts, in_the_clear(file.load(first->elements.front()), reader.cipher()).bytes(), log,
            {.hint = track.color.space,
             .hint_evidence = track.color.space_evidence,
             .signal = track.color.signal,
             .is_field = track.has_field_codestreams()});
}

void add_sequence(Facts& facts, const archive::Sequence& sequence, const Log& log) {
  facts.add("frames", sequence.length());
  facts.add("numbers",
            sequence.files.size() == 1
                ? concat(sequence.files.front().number, '-', sequence.files.front().number)
                : sequence.list({{sequence.files.front().number, sequence.files.back().number}}));
  if (const auto gaps = sequence.gaps(); !gaps.empty()) facts.add("missing", sequence.list(gaps));
  if (!sequence.note.empty()) facts.note(sequence.note);
  add_frame(facts,
            archive::load_frame_file(sequence.path(0), *std::make_shared<HostPool>()).bytes(), log);
}

/// Under a heading. A track that cannot be read does not stop the others.
void add_listed(Facts& facts, const archive::TrackSource& source, const Log& log) {
  facts.start(source.sequence ? "sequence" : "mxf", source.name);
  facts.line(source.sequence ? "sequence" : "file", source.name);
  try {
    if (source.sequence) {
      add_sequence(facts, *source.sequence, log);
    } else if (source.failure.empty()) {
      add_mxf(facts, source.name, source.access, log);
    } else {
      fail(Fault::unsupported, source.failure);
    }
  } catch (const archive::NoPictureError& error) {
    facts.note(error.what());
  } catch (const std::runtime_error& error) {
    facts.fail(concat(source.name, ": ", error.what()));
  }
}

void add_path(Facts& facts, const std::string& path, const archive::Access& access,
              const Log& log) {
  try {
    if (archive::is_package(path, access)) return describe_package(facts, path, access);
  } catch (const archive::NoPlaylistError&) {
    // Track files that were copied without their playlist are still a folder of them.
    if (access.names_composition() || !archive::names_several_files(path)) throw;
  }
  if (archive::names_several_files(path)) {
    for (const archive::TrackSource& source : archive::find_tracks(path, access))
      add_listed(facts, source, log);
    return;
  }
  try {
    const bool is_mxf = archive::is_mxf_file(path);
    facts.start(is_mxf ? "mxf" : "file", path);
    is_mxf ? add_mxf(facts, path, access, log)
           : add_frame(facts, jobs::read_first_frame(path).bytes(), log);
  } catch (const Error& error) {
    fail(error.fault(), path, ": ", error.what());
  }
}

}  // namespace

int run_info(Words words) {
  const Arguments arguments(words,
                            with_access_options({.operands = {"PATH"}, .flags = {"--json"}}));
  const archive::Access access = access_of(arguments);
  Facts facts(arguments.has("--json"));
  try {
    add_path(facts, arguments.operands()[0], access, log_of(arguments));
  } catch (const std::runtime_error& error) {
    facts.fail(error.what());
  }
  return facts.finish() ? 0 : kFailed;
}

}  // namespace cudaintra::tool
