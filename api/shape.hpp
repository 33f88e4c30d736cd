#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "api/shaping.hpp"
#include "codec/codec.hpp"
#include "codec/pixels/output_spec.hpp"

namespace cudaintra::api {

/// How an image leaves the library. Images with the same headers and shaping may share one.
class Shape {
 public:
  struct Origin {
    const Codec* codec = nullptr;
    ImageInfo image;
    bool is_pq = false;
    std::shared_ptr<const Shaping> shaping;
    Canvas canvas;
    bool operator==(const Origin&) const = default;
  };

  /// Throws Error.
  explicit Shape(Origin origin);
  Shape(const Shape&) = delete;
  Shape& operator=(const Shape&) = delete;

  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] const Codec& codec() const { return *origin_.codec; }
  [[nodiscard]] const ImageInfo& image() const { return origin_.image; }
  [[nodiscard]] uint32_t width() const {
    return origin_.canvas.empty() ? image().width : origin_.canvas.width;
  }
  [[nodiscard]] uint32_t height() const {
    return origin_.canvas.empty() ? image().height : origin_.canvas.height;
  }
  [[nodiscard]] const std::vector<cudaintra_channel>& channels() const { return channels_; }
  [[nodiscard]] cudaintra_sample_type sample_type() const { return sample_type_; }
  [[nodiscard]] size_t sample_bytes() const;
  [[nodiscard]] size_t image_bytes() const;
  [[nodiscard]] cudaintra_color color() const;
  /// What may be wrong with the colours that it is converted to, or "".
  [[nodiscard]] const char* warning() const;
  /// Equal for the images of a group.
  [[nodiscard]] std::vector<uint32_t> group_key() const;

  /// The result must not outlive this.
  [[nodiscard]] std::shared_ptr<const OutputSpec> make_spec(cudaintra_layout layout) const;
  /// Which of a planar spec's planes holds the channel.
  [[nodiscard]] size_t plane_of(size_t channel) const {
    return tensor_ ? channel : planes_[channel].index;
  }

 private:
  /// A channel before any is chosen, padded or made a float.
  struct SourcePlane {
    /// Among the planes that are decoded or packed.
    uint16_t index = 0;
    Component samples;
    cudaintra_role role = CUDAINTRA_ROLE_COLOR;
  };

  void take_file_channels(const std::vector<Channel>& channels);
  void take_rgb();
  /// They are packed into a format, as those of `presentation_` say.
  void take_packed(std::span<const cudaintra_role> roles, uint8_t depth);
  void choose_channels();
  void plan_tensor();
  [[nodiscard]] bool has_colors() const;
  [[nodiscard]] cudaintra_color find_color() const;

  Origin origin_;
  std::vector<SourcePlane> planes_;
  /// Set unless the channels are just the components in some order.
  std::optional<Presentation> presentation_;
  bool is_rgb_ = false;
  PixelFormat planar_, interleaved_;
  std::optional<Tensor> tensor_;
  std::vector<cudaintra_channel> channels_;
  cudaintra_sample_type sample_type_ = CUDAINTRA_UINT8;
  /// Finding it takes longer than a GPU takes for a tile. Negative until it is asked for.
  mutable std::atomic<int> color_ = -1;
};

}  // namespace cudaintra::api
