#include "codec/j2k/packets/zeros.hpp"

#include <algorithm>
#include <optional>

#include "codec/base/error.hpp"

namespace cudaintra::j2k {
namespace {

/// An MQ segment ends in ones, unless it was truncated.
constexpr size_t kTailBytes = 8;
/// Of a sector. The rest may have been headers or padding.
constexpr size_t kLeastCodedBytes = kSectorBytes / 2;
/// Each read misses the cache, so there are only enough to put a word in every sector.
constexpr size_t kWord = sizeof(uint64_t), kStride = kSectorBytes - kWord;

/// Offsets in the codestream.
struct ZeroRun {
  size_t begin = 0, end = 0;
};

ZeroRun run_around(Bytes bytes, size_t at, ZeroRun bounds) {
  ZeroRun run{at, at};
  while (run.begin > bounds.begin && bytes[run.begin - 1] == 0) --run.begin;
  while (run.end < bounds.end && bytes[run.end] == 0) ++run.end;
  return run;
}

/// The first run within `bounds` that is wanted. It is sure to see those of a sector's length
/// before `coded_end`, and one that goes on from the last word of coded data into padding.
std::optional<ZeroRun> find_run(Bytes bytes, ZeroRun bounds, size_t coded_end,
                                const auto& is_wanted) {
  if (coded_end < bounds.begin + kWord) return std::nullopt;
  ZeroRun run;
  const size_t first = bounds.begin + (coded_end - kWord - bounds.begin) % kStride;
  for (size_t at = first; at < coded_end; at += kStride) {
    if (at < run.end || load<uint64_t>(&bytes[at]) != 0) continue;
    run = run_around(bytes, at, bounds);
    if (is_wanted(run)) return run;
  }
  return std::nullopt;
}

class ZeroSearch {
 public:
  explicit ZeroSearch(const TileContents& tile)
      : tile_(tile), bytes_(tile.codestream), chunks_(tile.chunks.subspan(tile.first_chunk)) {}

  [[nodiscard]] std::optional<ZeroRun> find_sector(Bytes body) const {
    if (!tile_.wants_sectors) return std::nullopt;
    const size_t begin = body.data() - bytes_.data(), end = begin + body.size();
    const size_t coded_end = std::min<size_t>(end, chunks_.back().offset + chunks_.back().length);
    return find_run(bytes_, {begin, end}, coded_end, [this](ZeroRun run) {
      return run.end - run.begin >= kSectorBytes && coded_bytes(run) >= kLeastCodedBytes &&
             !is_flat_ht_block(run);
    });
  }

  /// Zeros from within the last segment to the end of its tile-part.
  [[nodiscard]] std::optional<ZeroRun> find_tail() const {
    if (tile_.data.bodies.empty()) return std::nullopt;
    const Bytes body = tile_.data.bodies.back();
    const size_t begin = body.data() - bytes_.data(), end = begin + body.size();
    if (body.empty() || body.back() != 0) return std::nullopt;
    const ZeroRun run = run_around(bytes_, end - 1, {begin, end});
    const bool takes_eoc = bytes_.size() >= end + 2 && bytes_[end] == 0 && bytes_[end + 1] == 0;
    if (takes_eoc) return end - run.begin >= kTailBytes ? std::optional(run) : std::nullopt;
    // An HT cleanup segment may itself end in one zero.
    return coded_bytes(run) >= kTailBytes && !starts_in_raw_bits({run.begin + 1, run.end})
               ? std::optional(run)
               : std::nullopt;
  }

  [[nodiscard]] bool has_chunks() const { return !chunks_.empty(); }

 private:
  /// A tile's chunks are in the order of the codestream.
  [[nodiscard]] std::span<const Chunk> chunks_from(size_t offset) const {
    const auto end_of = [](const Chunk& chunk) { return size_t{chunk.offset} + chunk.length; };
    return {std::ranges::upper_bound(chunks_, offset, {}, end_of), chunks_.end()};
  }

  /// Empty packets and padding are zeros too, but no block's.
  [[nodiscard]] size_t coded_bytes(ZeroRun run) const {
    size_t bytes = 0;
    for (const Chunk& chunk : chunks_from(run.begin)) {
      if (chunk.offset >= run.end) break;
      bytes += std::min<size_t>(chunk.offset + chunk.length, run.end) -
               std::max<size_t>(chunk.offset, run.begin);
    }
    return bytes;
  }

  [[nodiscard]] bool uses(uint8_t style) const {
    return std::ranges::any_of(tile_.coding.components, [style](const auto& component) {
      return (component.coding.block_style & style) != 0;
    });
  }

  /// Some values have a MagSgn code of only zeros. That stream then ends where the run does.
  [[nodiscard]] bool is_flat_ht_block(ZeroRun run) const {
    if (!uses(block_style::kHighThroughput)) return false;
    const Chunk& chunk = chunks_from(run.begin).front();
    const size_t end = size_t{chunk.offset} + chunk.length;
    if (run.begin < chunk.offset || run.end + 2 > end) return false;
    const size_t suffix = size_t{bytes_[end - 1]} << 4 | (bytes_[end - 2] & 15);
    return suffix <= chunk.length && run.end + suffix + 2 >= end && run.end + suffix <= end + 2;
  }

  /// Bypassed passes and HT's refinement passes hold plain bits, which may well be zero.
  [[nodiscard]] bool starts_in_raw_bits(ZeroRun run) const {
    if (chunks_from(run.begin).size() > 2) return false;
    const bool has_bypass = uses(block_style::kBypass);
    const auto wanted =
        static_cast<uint32_t>(&chunks_from(run.begin).front() - tile_.chunks.data());
    for (const CodeBlock& block : tile_.blocks) {
      for (uint32_t index = block.first_chunk; index != kNoChunk;
           index = tile_.chunks[index].next) {
        if (index == wanted)
          return index != block.first_chunk &&
                 (block.is_ht || (has_bypass && tile_.chunks[index].starts_segment));
      }
    }
    return false;
  }

  const TileContents& tile_;
  Bytes bytes_;
  std::span<const Chunk> chunks_;
};

}  // namespace

std::string find_zeroed_data(const TileContents& tile) {
  const ZeroSearch search(tile);
  if (tile.is_gathered) {
    if (!search.has_chunks()) return "";
    const auto run =
        search.find_sector(tile.codestream.subspan(tile.chunks[tile.first_chunk].offset));
    return run ? concat(run->end - run->begin, " bytes of its coded data are zeros") : "";
  }
  std::optional<ZeroRun> run = search.find_tail();
  for (const Bytes body : tile.data.bodies) {
    if (!run && search.has_chunks()) run = search.find_sector(body);
  }
  return run ? concat(run->end - run->begin, " bytes of its coded data are zeros, from byte ",
                      run->begin)
             : "";
}

bool may_hold_zeroed_sector(Bytes coded) {
  const auto is_long = [](ZeroRun run) { return run.end - run.begin >= kLeastCodedBytes; };
  return find_run(coded, {0, coded.size()}, coded.size(), is_long).has_value();
}

}  // namespace cudaintra::j2k
