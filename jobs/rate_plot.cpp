#include "jobs/rate_plot.hpp"

#include <algorithm>
#include <iomanip>

#include "codec/base/error.hpp"

namespace cudaintra::jobs {
namespace {

constexpr int kLeft = 64, kColumns = 900, kTop = 22, kRows = 150, kBottom = kTop + kRows;

class RatePlot {
 public:
  explicit RatePlot(const Report::Findings& findings)
      : findings_(findings),
        first_(findings.all.next - findings.all.frames),
        frames_(findings.all.frames),
        peak_(std::ranges::max(findings.sizes, {}, &Report::FrameSize::bytes).bytes),
        top_(1.1 * std::max({peak_, findings.most_bytes.value_or(0), uint64_t{1}})) {}

  [[nodiscard]] std::string figure() const {
    uint64_t total = 0;
    for (const Report::FrameSize& size : findings_.sizes) total += size.bytes;
    return concat("<figure><svg viewBox='0 0 ", kLeft + kColumns + 4, ' ', kBottom + 22,
                  "' role='img' aria-label='Bit rate over time'>", area(), axes(),
                  marks(findings_.notes, "note"), marks(findings_.problems, "problem"),
                  "</svg><figcaption>The bit rate has a mean of ",
                  megabits(1.0 * total / findings_.sizes.size()), " and a peak of ",
                  megabits(peak_), " Mbit/s, at ", std::setprecision(5),
                  findings_.track.frames_a_second(),
                  " frames a second. Marks above the plot are findings.</figcaption></figure>\n");
  }

 private:
  [[nodiscard]] std::string megabits(double bytes) const {
    return concat(std::fixed, std::setprecision(1),
                  bytes * 8e-6 * findings_.track.frames_a_second());
  }

  [[nodiscard]] int row_of(double bytes) const {
    return kBottom - static_cast<int>(kRows * bytes / top_);
  }

  /// Exclusive at the end, and never empty.
  [[nodiscard]] std::pair<int, int> columns_of(archive::FrameRange range) const {
    const auto column = [this](uint64_t frame) {
      return static_cast<int>(std::clamp((1.0 * frame - 1.0 * first_) / frames_, 0.0, 1.0) *
                              kColumns);
    };
    const int begin = std::min(column(range.first), kColumns - 1);
    return {begin, std::max(begin + 1, column(range.last + 1))};
  }

  /// Each column shows its largest frame, so that no peak is lost.
  [[nodiscard]] std::string area() const {
    std::vector<uint64_t> peaks(kColumns);
    for (const auto& [frame, bytes] : findings_.sizes) {
      const auto [begin, end] = columns_of({frame, frame});
      for (int x = begin; x < end; ++x) peaks[x] = std::max(peaks[x], bytes);
    }
    std::string path = concat("<path class='rate' d='M", kLeft, ' ', kBottom);
    for (const uint64_t bytes : peaks) path += concat('V', row_of(bytes), "h1");
    return concat(path, 'V', kBottom, "z'/>");
  }

  [[nodiscard]] static std::string label(int x, int y, const char* anchor,
                                         const std::string& text) {
    return concat("<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>", text, "</text>");
  }

  [[nodiscard]] std::string level(double bytes, const char* kind) const {
    return concat("<path class='", kind, "' d='M", kLeft, ' ', row_of(bytes), 'h', kColumns, "'/>",
                  label(kLeft - 6, row_of(bytes) + 4, "end", megabits(bytes)));
  }

  [[nodiscard]] std::string axes() const {
    const archive::FilmTimecodes codes = findings_.track.timecodes();
    const auto limit = findings_.most_bytes;
    const double upper = limit.value_or(peak_);
    return concat(
        level(0, "axis"), level(upper / 2, "axis"), level(upper, limit ? "limit" : "axis"),
        limit ? label(kLeft + kColumns, row_of(upper) - 4, "end", "limit") : "",
        label(kLeft - 6, kTop - 8, "end", "Mbit/s"),
        label(kLeft, kBottom + 17, "start", codes.spell(first_)),
        label(kLeft + kColumns / 2, kBottom + 17, "middle", codes.spell(first_ + frames_ / 2)),
        label(kLeft + kColumns, kBottom + 17, "end", codes.spell(first_ + frames_ - 1)));
  }

  [[nodiscard]] std::string marks(const std::vector<Problem>& problems, const char* kind) const {
    std::vector<bool> is_marked(kColumns);
    for (const Problem& problem : problems) {
      const auto [begin, end] = problem.frames ? columns_of(*problem.frames) : std::pair(0, 0);
      std::fill(is_marked.begin() + begin, is_marked.begin() + end, true);
    }
    std::string path;
    for (int x = 0; x < kColumns; ++x) {
      if (is_marked[x]) path += concat('M', kLeft + x - 1, " 4h3v12h-3z");
    }
    return path.empty() ? "" : concat("<path class='", kind, "' d='", path, "'/>");
  }

  const Report::Findings& findings_;
  uint64_t first_, frames_, peak_;
  /// The bytes at the top of the plot.
  double top_;
};

}  // namespace

std::string plot_bit_rate(const Report::Findings& findings) {
  return RatePlot(findings).figure();
}

}  // namespace cudaintra::jobs
