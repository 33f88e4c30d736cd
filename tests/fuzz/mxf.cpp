// The MXF typefinder, readers and decryption, on a file and on a stream that cannot seek.
#include <cstdlib>

#include "archive/limits.hpp"
#include "archive/mxf/programme.hpp"
#include "tests/archive/test_key.hpp"

namespace cudaintra::archive {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

/// Checks that the reader keeps its promise never to go back.
class Stream final : public MemorySource {
 public:
  using MemorySource::MemorySource;

  Bytes read(uint64_t offset, std::span<uint8_t> into) override {
    require(offset >= floor_);
    return MemorySource::read(offset, into);
  }
  std::optional<uint64_t> size() override { return std::nullopt; }
  void move_to(uint64_t offset) override {
    require(offset >= floor_);
    floor_ = offset;
  }

 private:
  uint64_t floor_ = 0;
};

bool check_frame(ByteSource& source, MxfReader& reader, uint64_t number, size_t file_size) {
  const auto frame = reader.frame(number);
  if (!frame) return false;
  require(frame->elements.size() == reader.track().elements_per_frame());
  for (const Extent& element : frame->elements) {
    require(element.end() <= file_size);
    if (reader.cipher() && element.size > 0)
      require(reader.cipher()->decrypt(source.load(element)).size <= element.size);
  }
  return true;
}

void read_all(ByteSource& source, size_t file_size) try {
  MxfReader reader(source, test::test_keys());
  require(reader.track().frame_rate.is_known() && reader.track().pixel_aspect_ratio.is_known());
  if (source.size()) {
    for (const uint64_t number : {uint64_t{4}, uint64_t{2}, kMaxFrames}) {
      check_frame(source, reader, number, file_size);
    }
  }
  for (uint64_t number = 0; check_frame(source, reader, number, file_size); ++number) {
    require(number <= file_size);
  }
  static_cast<void>(reader.shortfall());
} catch (const Error&) {
  return;
}

void play(ByteSource& source) try {
  constexpr uint64_t kUnits = 12;
  MxfProgramme programme(source, nullptr, test::test_keys());
  for (uint64_t step = 0; step < kUnits; ++step) {
    const auto unit = programme.unit(source.size() ? (step * 5 + 4) % kUnits : step);
    if (!unit && !source.size()) return;
    for (const SoundSpan& span : unit.value_or(EditUnit{}).sound) {
      const Blob sound =
          span.read([&](const SoundPiece& piece) { return source.load(piece.essence.extent); });
      require(sound.size == span.samples * span.format->block_bytes());
    }
  }
} catch (const Error&) {
  return;
}

}  // namespace
}  // namespace cudaintra::archive

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace cudaintra::archive;
  MemorySource file({data, size});
  is_playable_mxf(file);
  read_all(file, size);
  Stream stream({data, size});
  read_all(stream, size);
  play(file);
  Stream pipe({data, size});
  play(pipe);
  return 0;
}
