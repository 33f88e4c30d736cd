#include "codec/j2k/packets/zeros.hpp"

#include <algorithm>
#include <optional>

#include "codec/base/error.hpp"

namespace cudaintra::j2k {
namespace {

/// An MQ segment ends in ones, unless it was truncated.
constexpr size_t kTailBytes = 8;
/// Each read misses the cache. This is the widest stride that puts a word in every sector.
constexpr size_t kWord = sizeof(uint64_t), kStride = kSectorBytes - kWord;

/// Offsets in the codestream.
struct ZeroRun {
  size_t begin = 0, end = 0;
};

class ZeroSearch {
 public:
  explicit ZeroSearch(const TileContents& tile)
      : tile_(tile), bytes_(tile.codestream), chunks_(tile.chunks.subspan(tile.first_chunk)) {}

  [[nodiscard]] std::optional<ZeroRun> find_sector(Bytes body) const {
    const size_t begin = body.data() - bytes_.data();
    const size_t end =
        std::min<size_t>(begin + body.size(), chunks_.back().offset + chunks_.back().length);
    if (!tile_.wants_sectors || end < begin + kWord) return std::nullopt;
    ZeroRun run;
    // The last word ends the coded data, for a run that goes on into padding.
    for (size_t at = begin + (end - kWord - begin) % kStride; at < end; at += kStride) {
      if (at < run.end || load<uint64_t>(&bytes_[at]) != 0) continue;
      run = run_around(at, {begin, begin + body.size()});
      if (run.end - run.begin >= kSectorBytes && coded_bytes(run) >= kSectorBytes / 2 &&
          !is_flat_ht_block(run))
        return run;
    }
    return std::nullopt;
  }

  /// Zeros from within the last segment to the end of its tile-part.
  [[nodiscard]] std::optional<ZeroRun> find_tail() const {
    if (tile_.data.bodies.empty()) return std::nullopt;
    const Bytes body = tile_.data.bodies.back();
    const size_t begin = body.data() - bytes_.data(), end = begin + body.size();
    if (body.empty() || body.back() != 0) return std::nullopt;
    const ZeroRun run = run_around(end - 1, {begin, end});
    const bool takes_eoc = bytes_.size() >= end + 2 && bytes_[end] == 0 && bytes_[end + 1] == 0;
    if (takes_eoc) return end - run.begin >= kTailBytes ? std::optional(run) : std::nullopt;
    // An HT cleanup segment may itself end in one zero.
    return coded_bytes(run) >= kTailBytes && !starts_in_raw_bits({run.begin + 1, run.end})
               ? std::optional(run)
               : std::nullopt;
  }

  [[nodiscard]] bool has_chunks() const { return !chunks_.empty(); }

 private:
  [[nodiscard]] ZeroRun run_around(size_t at, ZeroRun bounds) const {
    ZeroRun run{at, at};
    while (run.begin > bounds.begin && bytes_[run.begin - 1] == 0) --run.begin;
    while (run.end < bounds.end && bytes_[run.end] == 0) ++run.end;
    return run;
  }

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

bool may_hold_zeroed_sector(Bytes bytes) {
  for (size_t at = 0; at + kWord <= bytes.size(); at += kStride) {
    if (load<uint64_t>(&bytes[at]) == 0) return true;
  }
  return false;
}

}  // namespace cudaintra::j2k
