// Every row of both JPEG XR manifests. A folder's files are decoded together, in mixed batches.
#include "tests/support/corpus.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "tests/backend/jxr/jxr_test.hpp"

namespace cudaintra::test {
namespace {

constexpr std::array kManifests{"jxr/manifest.tsv", "jxr/t834-manifest.tsv"};

struct Row {
  std::string file, format, features, sha256;
  uint32_t width = 0, height = 0;
};

const std::map<std::string, std::vector<Row>>& rows_by_folder() {
  static const auto folders = [] {
    std::map<std::string, std::vector<Row>> read;
    for (const char* name : kManifests) {
      std::ifstream manifest(corpus_path(name));
      std::string line, t835;
      for (std::getline(manifest, line); std::getline(manifest, line);) {
        Row row;
        std::istringstream fields(line);
        std::getline(fields, row.file, '\t') >> row.width >> row.height >> row.format >>
            row.features >> row.sha256 >> t835;
        if (t835.size() > 1 && row.features.find("hdphoto") == std::string::npos) row.sha256 = t835;
        read[std::filesystem::path(row.file).parent_path()].push_back(row);
      }
    }
    return read;
  }();
  return folders;
}

/// Without a corpus, one whose test is skipped.
std::vector<std::string> folder_names() {
  std::vector<std::string> names;
  for (const auto& [name, rows] : rows_by_folder()) names.push_back(name);
  return names.empty() ? std::vector<std::string>{"manifest"} : names;
}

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

void expect_headers_match(const jxr::Summary& summary, const Row& row) {
  constexpr std::array kAlphaModes{"none", "planar", "interleaved"};
  EXPECT_EQ(std::pair(summary.image.width, summary.image.height), std::pair(row.width, row.height));
  // jxrlib names packed formats from the other end of the word.
  if (summary.layout.kind != jxr::PixelLayout::Kind::packed) {
    EXPECT_EQ(summary.layout.name, row.format);
  }
  const std::string features = concat("alpha=", kAlphaModes[static_cast<size_t>(summary.alpha)],
                                      ",orient=", summary.orientation);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, features, row.features);
}

class JxrCorpus : public JxrBackendTest, public testing::WithParamInterface<std::string> {};

TEST_P(JxrCorpus, MatchesManifest) {
  for (const char* name : kManifests) {
    NEED_CORPUS(name);
  }
  const std::vector<Row>& rows = rows_by_folder().at(GetParam());
  std::vector<std::shared_ptr<TestJob>> jobs(rows.size());
  std::ranges::transform(rows, jobs.begin(), [](const Row& row) {
    return make_job(read_file(corpus_path("jxr") / row.file));
  });
  decode_all(jobs);

  const TempFolder folder;
  for (size_t i = 0; i < rows.size(); ++i) {
    SCOPED_TRACE(rows[i].file);
    const jxr::Summary summary = jxr::inspect(jobs[i]->input);
    expect_headers_match(summary, rows[i]);
    EXPECT_EQ(jobs[i]->damage, "");
    Data pixels = raw_pixels(*jobs[i]);
    add_blank_planes(summary, pixels);
    write_file(folder / "pixels", pixels);
    EXPECT_EQ(run_program({"sha256sum", folder / "pixels"}).out.substr(0, 64), rows[i].sha256);
  }
}

INSTANTIATE_TEST_SUITE_P(, JxrCorpus, testing::ValuesIn(folder_names()), [](const auto& folder) {
  std::string name = folder.param;
  std::ranges::replace_if(name, [](char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
});

}  // namespace
}  // namespace cudaintra::test
