// Times nvJPEG2000's HT encoder at its best: from planes in device memory to pinned memory, with
// 64x64 blocks and five levels, on the fastest of several numbers of threads.
#include <array>
#include <atomic>
#include <deque>

#include "tests/bench/nvjpeg2k.hpp"
#include "tests/bench/raw_clip.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

using Library = Owned<nvjpeg2kEncoder, nvjpeg2kEncoderDestroy>;
using State = Owned<nvjpeg2kEncodeState, nvjpeg2kEncodeStateDestroy>;
using Parameters = Owned<nvjpeg2kEncodeParams, nvjpeg2kEncodeParamsDestroy>;
using Pinned = Owned<void, cudaFreeHost>;

/// A state, a stream and an output.
class Encoder {
 public:
  /// A quality of zero is lossless.
  Encoder(nvjpeg2kEncoder_t library, const RawShape& shape, unsigned quality)
      : library_(library),
        shape_(shape),
        capacity_(2 * shape.offset(3)),
        stream_(make_stream()),
        state_(create<State>("create a state",
                             [&](auto** out) { return nvjpeg2kEncodeStateCreate(library, out); })),
        parameters_(create<Parameters>("create parameters", nvjpeg2kEncodeParamsCreate)),
        output_(create<Pinned>("pin memory",
                               [this](void** out) { return cudaMallocHost(out, capacity_); })) {
    configure(quality);
  }

  Bytes encode(uint8_t* picture) {
    std::array<void*, 3> planes{};
    std::array<size_t, 3> pitches{};
    for (size_t c = 0; c < planes.size(); ++c) {
      planes.at(c) = picture + shape_.offset(c);
      pitches.at(c) = shape_.plane(c).row_step;
    }
    const nvjpeg2kImage_t image{planes.data(), pitches.data(),
                                shape_.depth > 8 ? NVJPEG2K_UINT16 : NVJPEG2K_UINT8, 3};
    check(nvjpeg2kEncode(library_, state_.get(), parameters_.get(), &image, stream_.get()),
          "encode");
    auto* bytes = static_cast<uint8_t*>(output_.get());
    size_t length = capacity_;
    for (uint8_t* target : {static_cast<uint8_t*>(nullptr), bytes})
      check(nvjpeg2kEncodeRetrieveBitstream(library_, state_.get(), target, &length, stream_.get()),
            "give a frame");
    check(cudaStreamSynchronize(stream_.get()), "finish a frame");
    return {bytes, length};
  }

 private:
  void configure(unsigned quality) {
    std::array<nvjpeg2kImageComponentInfo_t, 3> components{};
    for (size_t c = 0; c < components.size(); ++c)
      components.at(c) = {shape_.plane(c).width, shape_.plane(c).height,
                          static_cast<uint8_t>(shape_.depth), 0};
    nvjpeg2kEncodeConfig_t config{};
    config.stream_type = NVJPEG2K_STREAM_J2K;
    config.color_space = shape_.is_rgb ? NVJPEG2K_COLORSPACE_SRGB : NVJPEG2K_COLORSPACE_SYCC;
    config.rsiz = NVJPEG2K_RSIZ_HT;
    config.image_width = shape_.width;
    config.image_height = shape_.height;
    config.num_components = components.size();
    config.image_comp_info = components.data();
    config.prog_order = NVJPEG2K_RPCL;
    config.num_layers = 1;
    config.mct_mode = shape_.is_rgb ? 1 : 0;
    config.num_resolutions = 6;
    config.code_block_w = config.code_block_h = 64;
    config.encode_modes = NVJPEG2K_MODE_HT;
    config.irreversible = quality > 0 ? 1 : 0;
    check(nvjpeg2kEncodeParamsSetEncodeConfig(parameters_.get(), &config), "take these settings");
    if (quality == 0) return;
    check(nvjpeg2kEncodeParamsSpecifyQuality(parameters_.get(), NVJPEG2K_QUALITY_TYPE_Q_FACTOR,
                                             quality),
          "take a quality");
  }

  nvjpeg2kEncoder_t library_;
  const RawShape& shape_;
  size_t capacity_;
  Stream stream_;
  State state_;
  Parameters parameters_;
  Pinned output_;
};

void time_nvjpeg2k_encoder(const Arguments& arguments, const Clip& clip) {
  allow_many_streams();
  const RawShape shape(arguments);
  const auto pictures = upload(clip);
  const auto library = create<Library>("start", nvjpeg2kEncoderCreateSimple);
  std::deque<Encoder> encoders;
  const auto rate = [&](unsigned threads, unsigned runs, Seconds each) {
    // A state allocates on first use.
    while (encoders.size() < threads)
      encoders.emplace_back(library.get(), shape, arguments.count("target"))
          .encode(pictures[0].get());
    std::atomic<size_t> next = 0;
    Meter meter;
    Workers workers(meter, threads, [&](unsigned thread) {
      encoders[thread].encode(pictures[next++ % clip.size()].get());
    });
    meter.wait_for(each / 4);
    const Runs timed(meter, runs, each);
    workers.stop();
    return timed.median_rate();
  };
  std::pair<double, unsigned> best;
  for (const std::string& text : arguments.all("threads")) {
    const auto threads = static_cast<unsigned>(std::stoul(text));
    best = std::max(best, {rate(threads, 1, Seconds(0.5)), threads});
  }
  report("name", nvjpeg2k_name());
  report("threads", best.second);
  report("fps", rate(best.second, arguments.count("runs"), Seconds(arguments.number("seconds"))));
  report("latency_ms",
         milliseconds(median_latency([&] { encoders[0].encode(pictures[0].get()); })));
  shape.report_loss(encoders[0].encode(pictures.back().get()), clip.frame(clip.size() - 1));
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_nvjpeg2k_encoder);
}
