// Times libcudaintra from pictures in the backend's own memory, or from classic frames, to HTJ2K in
// host memory.
#include <algorithm>
#include <fstream>

#include "tests/bench/batch/library.hpp"
#include "tests/bench/owned.hpp"
#include "tests/bench/raw_clip.hpp"

namespace cudaintra::bench {
namespace {

using Encoding = Owned<cudaintra_encoding, cudaintra_encoding_destroy>;

class BatchEncoder {
 public:
  static constexpr auto kWait = cudaintra_encoding_wait;

  BatchEncoder(const Arguments& arguments, const Clip& clip) {
    cudaintra_encoder_options options{};
    options.struct_size = sizeof(options);
    const bool is_cuda = arguments.text("backend") == "cuda";
    options.backend = is_cuda ? CUDAINTRA_BACKEND_CUDA : CUDAINTRA_BACKEND_CPU;
    options.time_stages = arguments.all("stages").empty() ? 0 : 1;
    cudaintra_encoder* encoder = nullptr;
    check(cudaintra_encoder_create(&options, &encoder));
    encoder_.reset(encoder);
    if (arguments.text("mode") == "transcode") {
      inputs_ = inputs_of(clip, 0);
      return;
    }
    read_settings(arguments);
    if (is_cuda) uploaded_ = upload(clip);
    for (size_t i = 0; i < clip.size(); ++i)
      add_picture(RawShape(arguments),
                  {is_cuda ? uploaded_[i].get() : clip.frame(i).data(), clip.frame(i).size()});
  }

  [[nodiscard]] Encoding submit(size_t count) const {
    cudaintra_encoding* encoding = nullptr;
    check(inputs_.empty() ? cudaintra_encode(encoder_.get(), &settings_, pictures_.data(), count,
                                             nullptr, &encoding)
                          : cudaintra_transcode(encoder_.get(), CUDAINTRA_CODESTREAM,
                                                inputs_.data(), count, &encoding));
    return Encoding(encoding);
  }

  [[nodiscard]] uint64_t counter(const char* name) const {
    uint64_t value = 0;
    check(cudaintra_encoder_counter(encoder_.get(), name, &value));
    return value;
  }

 private:
  void read_settings(const Arguments& arguments) {
    const std::string mode = arguments.text("mode");
    settings_.struct_size = sizeof(settings_);
    if (mode == "lossless") return;
    settings_.mode = mode == "size" ? CUDAINTRA_MODE_SIZE : CUDAINTRA_MODE_QUALITY;
    if (mode == "size") {
      settings_.image_bytes = arguments.count("target");
    } else {
      settings_.quality = arguments.count("target");
    }
  }

  void add_picture(const RawShape& shape, Bytes memory) {
    cudaintra_picture& picture = pictures_.emplace_back();
    picture.struct_size = sizeof(picture);
    picture.width = shape.width;
    picture.height = shape.height;
    picture.channel_count = 3;
    picture.sample_type = shape.depth > 8 ? CUDAINTRA_UINT16 : CUDAINTRA_UINT8;
    picture.depth = shape.depth;
    picture.color = shape.is_rgb ? CUDAINTRA_COLOR_RGB : CUDAINTRA_COLOR_YUV;
    picture.chroma_dx = shape.dx;
    picture.chroma_dy = shape.dy;
    picture.data = memory.data();
    picture.size = memory.size();
  }

  std::vector<std::shared_ptr<uint8_t>> uploaded_;
  Owned<cudaintra_encoder, cudaintra_encoder_destroy> encoder_;
  cudaintra_encode_settings settings_{};
  std::vector<cudaintra_picture> pictures_;
  std::vector<cudaintra_input> inputs_;
};

Bytes result_of(const Encoding& encoding, size_t index) {
  cudaintra_encoded_image image{};
  image.struct_size = sizeof(image);
  check(cudaintra_encoding_image(encoding.get(), index, &image));
  return {static_cast<const uint8_t*>(image.data), image.size};
}

/// One decoder reads both, so that even lossy frames must be equal.
void report_change(Bytes recoded, Bytes classic) {
  Picture before, after;
  decode_with_openjpeg(classic, {.threads = usable_cores()}, before);
  decode_with_openjpeg(recoded, {.threads = usable_cores()}, after);
  report("bytes", recoded.size());
  report("peak_error", compare(after, before).peak);
}

void time_encoder(const Arguments& arguments, const Clip& clip) {
  const BatchEncoder encoder(arguments, clip);
  const Encoding encoding = time_submissions(arguments, encoder, clip.size());
  report("name", "libcudaintra");
  report("latency_ms", latency_of(encoder, 1));
  std::vector<size_t> sizes(clip.size());
  for (size_t i = 0; i < sizes.size(); ++i) sizes[i] = result_of(encoding, i).size();
  report("least_bytes", std::ranges::min(sizes));
  report("most_bytes", std::ranges::max(sizes));

  const Bytes last = result_of(encoding, clip.size() - 1), source = clip.frame(clip.size() - 1);
  arguments.text("mode") == "transcode" ? report_change(last, source)
                                        : RawShape(arguments).report_loss(last, source);
  std::ofstream(arguments.text("keep"), std::ios::binary)
      .write(reinterpret_cast<const char*>(last.data()), std::ssize(last));
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_encoder);
}
