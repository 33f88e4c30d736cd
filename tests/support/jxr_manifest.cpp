#include "tests/support/jxr_manifest.hpp"

#include <fstream>
#include <sstream>

namespace cudaintra::test {
namespace {

/// In a planar format, T.835 writes a separate alpha image as if it had colours too. Its hashes
/// cover those blank planes, which are no part of the picture.
void add_blank_planes(const jxr::Summary& summary, Data& pixels) {
  if (summary.layout.kind != jxr::PixelLayout::Kind::planar ||
      summary.alpha != jxr::AlphaMode::planar)
    return;
  const auto& components = summary.image.components;
  const SampleType type = components[0].type;
  const bool is_centred = summary.image.labelled_color == ColorSpace::yuv;
  const unsigned blank = is_centred ? 1U << (type.depth - 1) : 0;
  for (const Component& component : std::span(components).subspan(1, components.size() - 2)) {
    for (size_t i = 0; i < size_t{component.width} * component.height * summary.layout.bytes; ++i) {
      pixels.push_back(blank >> 8 * (i % summary.layout.bytes));
    }
  }
}

}  // namespace

std::vector<CorpusFile> read_manifest(const std::filesystem::path& manifest) {
  std::ifstream lines(manifest);
  std::vector<CorpusFile> files;
  std::string line, reference;
  for (std::getline(lines, line); std::getline(lines, line);) {
    CorpusFile& file = files.emplace_back();
    std::istringstream fields(line);
    std::getline(fields, file.path, '\t');
    fields >> file.width >> file.height >> file.format >> file.features >> file.sha256 >> reference;
    file.path = manifest.parent_path() / file.path;
    const bool is_hd_photo = file.features.find("hdphoto") != std::string::npos;
    if (reference.size() > 1 && !is_hd_photo) file.sha256 = reference;
  }
  return files;
}

std::string manifest_hash(const jxr::Summary& summary, Data pixels) {
  add_blank_planes(summary, pixels);
  const TempFolder folder;
  write_file(folder / "pixels", pixels);
  return run_program({"sha256sum", folder / "pixels"}).out.substr(0, 64);
}

}  // namespace cudaintra::test
