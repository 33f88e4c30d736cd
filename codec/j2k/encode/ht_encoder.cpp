#include "codec/j2k/encode/ht_encoder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "codec/j2k/blocks/ht/codes.hpp"

namespace cudaintra::j2k::ht {
namespace {

struct Codeword {
  uint8_t bits = 0, length = 0;
  /// e_k: the samples whose top bit it gives.
  uint8_t known = 0;

  [[nodiscard]] int cost() const { return length - std::popcount(known); }
};

/// By the context, then rho, then the samples that reach the bound, which are none if u is zero.
using Codewords = std::array<Codeword, 8 << 8>;

Codewords cheapest_codewords(std::span<const uint32_t> rows) {
  Codewords words{};
  for (const uint32_t row : rows) {
    const auto digit = [row](int index) { return static_cast<uint8_t>(row >> 4 * index & 15); };
    const Codeword word{static_cast<uint8_t>(row >> 4), digit(0), digit(4)};
    for (unsigned reaching = 0; reaching < 16; ++reaching) {
      if ((reaching != 0) != (digit(5) != 0) || (reaching & word.known) != digit(3)) continue;
      Codeword& best = words.at(digit(7) << 8 | digit(6) << 4 | reaching);
      if (best.length == 0 || word.cost() < best.cost()) best = word;
    }
  }
  return words;
}

class MelEncoder {
 public:
  explicit MelEncoder(Data& data) : bits_(data) {}

  void put(bool symbol) {
    // MEL_E of Table 2.
    constexpr std::array<unsigned, 13> kExponents{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5};
    const unsigned exponent = kExponents.at(state_);
    if (symbol) {
      bits_.put(run_, exponent + 1);
      state_ = std::max(state_ - 1, 0);
    } else {
      if (++run_ < 1U << exponent) return;
      bits_.put(1, 1);
      state_ = std::min(state_ + 1, 12);
    }
    run_ = 0;
  }

  void finish() {
    if (run_ > 0) bits_.put(1, 1);
    bits_.finish();
  }

 private:
  HighFirstWriter bits_;
  int state_ = 0;
  unsigned run_ = 0;
};

/// Table 3. A residual of zero has no bits.
struct ResidualWord {
  uint32_t prefix = 0, prefix_length = 0, suffix = 0, suffix_length = 0;

  static ResidualWord of(unsigned u) {
    if (u <= 2) return {u, u, 0, 0};
    return u <= 4 ? ResidualWord{4, 3, u - 3, 1} : ResidualWord{0, 3, u - 5, 5};
  }
};

class CleanupEncoder {
 public:
  CleanupEncoder(const BlockSamples& samples, Data& segment)
      : samples_(samples),
        segment_(segment),
        above_(samples.width + 4),
        below_(above_),
        magsgn_(segment),
        mel_(mel_bytes_),
        vlc_(vlc_bytes_) {}

  void encode() {
    for (int y = 0; y < samples_.height; y += 2) {
      left_ = 0;
      for (int x = 0; x < samples_.width; x += 4) {
        const unsigned one = put_quad(x, y);
        const unsigned two = x + 2 < samples_.width ? put_quad(x + 2, y) : 0;
        put_residuals(one, two, y == 0);
      }
      std::swap(above_, below_);
    }
    finish();
  }

 private:
  /// 7.3.5. `north` starts with the exponent above and to the left.
  [[nodiscard]] unsigned context(const uint8_t* north, bool is_first_row) const {
    if (is_first_row) return (left_ & 1) | left_ >> 1;
    return ((north[0] | north[1]) != 0 ? 1 : 0) | (left_ > 3 ? 2 : 0) |
           ((north[2] | north[3]) != 0 ? 4 : 0);
  }

  /// All of it but its residual, which it returns.
  unsigned put_quad(int x, int y) {
    static const std::array kCodewords{cheapest_codewords(kFirstRowCodes),
                                       cheapest_codewords(kLaterRowCodes)};
    std::array<uint32_t, 4> values{};
    std::array<int, 4> exponents{};
    unsigned rho = 0;
    for (int i = 0; i < 4; ++i) {
      const int32_t sample = samples_.at(x + i / 2, y + i % 2);
      if (sample == 0) continue;
      values[i] = 2 * (std::abs(sample) - 1) + (sample < 0 ? 1 : 0);
      exponents[i] = static_cast<int>(std::bit_width(values[i] | 1));
      rho |= 1U << i;
    }
    below_[x + 1] = exponents[1];
    below_[x + 2] = exponents[3];
    const uint8_t* north = &above_[x];
    const unsigned label = context(north, y == 0);
    left_ = rho;
    if (label == 0) mel_.put(rho != 0);
    if (label == 0 && rho == 0) return 0;

    const int kappa =
        std::popcount(rho) > 1 ? std::max(*std::max_element(north, north + 4) - 1, 1) : 1;
    const int bound = std::max(std::ranges::max(exponents), kappa);
    unsigned reaching = 0;
    for (int i = 0; i < 4; ++i) reaching |= bound > kappa && exponents[i] == bound ? 1U << i : 0;
    const Codeword word = kCodewords[y == 0 ? 0 : 1][label << 8 | rho << 4 | reaching];
    vlc_.put(word.bits, word.length);
    for (int i = 0; i < 4; ++i) {
      const unsigned count = (rho >> i & 1) * bound - (word.known >> i & 1);
      magsgn_.put(values[i] & ((1U << count) - 1), count);
    }
    return bound - kappa;
  }

  /// 7.3.6.
  void put_residuals(unsigned one, unsigned two, bool is_first_row) {
    ResidualWord first = ResidualWord::of(one), second = ResidualWord::of(two);
    if (is_first_row && one > 0 && two > 0) {
      mel_.put(one > 2 && two > 2);
      if (one > 2 && two > 2) first = ResidualWord::of(one - 2);
      if (one > 2) second = two > 2 ? ResidualWord::of(two - 2) : ResidualWord{two - 1, 1, 0, 0};
    }
    vlc_.put(first.prefix, first.prefix_length);
    vlc_.put(second.prefix, second.prefix_length);
    vlc_.put(first.suffix, first.suffix_length);
    vlc_.put(second.suffix, second.suffix_length);
  }

  void finish() {
    magsgn_.finish_with_ones();
    mel_.finish();
    vlc_.finish();
    const size_t suffix = mel_bytes_.size() + vlc_bytes_.size();
    vlc_bytes_[0] = static_cast<uint8_t>(suffix >> 4);
    vlc_bytes_[1] = (vlc_bytes_[1] & 0xF0) | (suffix & 15);
    append_bytes(segment_, mel_bytes_);
    segment_.insert(segment_.end(), vlc_bytes_.rbegin(), vlc_bytes_.rend());
  }

  const BlockSamples& samples_;
  Data& segment_;
  /// The exponents of a row of quads' lower samples, after a zero.
  Data above_, below_;
  Data mel_bytes_, vlc_bytes_;
  LowFirstWriter magsgn_;
  MelEncoder mel_;
  VlcWriter vlc_;
  /// The last quad's rho.
  unsigned left_ = 0;
};

class SigPropEncoder {
 public:
  SigPropEncoder(const BlockSamples& samples, const BlockSamples& added, bool is_causal,
                 Data& segment)
      : added_(added),
        is_causal_(is_causal),
        stride_(samples.width + 2),
        significant_(static_cast<size_t>(stride_) * (samples.height + 2)),
        bits_(segment) {
    for (int y = 0; y < samples.height; ++y) {
      for (int x = 0; x < samples.width; ++x) *flag(x, y) = samples.at(x, y) != 0 ? 1 : 0;
    }
  }

  void encode() {
    for (int y = 0; y < added_.height; y += kSide) {
      for (int x = 0; x < added_.width; x += kSide) put_group(x, y);
    }
    bits_.finish_with_zeros();
  }

 private:
  /// Signs follow each four columns of a stripe.
  static constexpr int kSide = 4;

  uint8_t* flag(int x, int y) {
    return &significant_[static_cast<size_t>(y + 1) * stride_ + x + 1];
  }

  bool is_member(int x, int y) {
    const auto any_in = [](const uint8_t* row) { return (row[-1] | row[0] | row[1]) != 0; };
    const bool sees_below = !is_causal_ || y % kSide != kSide - 1;
    return *flag(x, y) == 0 &&
           (any_in(flag(x, y - 1)) || any_in(flag(x, y)) || (sees_below && any_in(flag(x, y + 1))));
  }

  void put_group(int left, int top) {
    uint32_t signs = 0, count = 0;
    for (int x = left; x < std::min(left + kSide, added_.width); ++x) {
      for (int y = top; y < std::min(top + kSide, added_.height); ++y) {
        if (!is_member(x, y)) continue;
        const int32_t sample = added_.at(x, y);
        bits_.put(sample != 0 ? 1 : 0, 1);
        if (sample == 0) continue;
        *flag(x, y) = 1;
        signs |= (sample < 0 ? 1U : 0U) << count++;
      }
    }
    bits_.put(signs, count);
  }

  const BlockSamples& added_;
  bool is_causal_;
  int stride_;
  /// With a border of zeros.
  Data significant_;
  LowFirstWriter bits_;
};

}  // namespace

void encode_cleanup(const BlockSamples& samples, Data& segment) {
  CleanupEncoder(samples, segment).encode();
}

void encode_sigprop(const BlockSamples& samples, const BlockSamples& added, bool is_causal,
                    Data& segment) {
  SigPropEncoder(samples, added, is_causal, segment).encode();
}

}  // namespace cudaintra::j2k::ht
