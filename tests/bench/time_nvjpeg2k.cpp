// Times nvJPEG2000 at its best: input in pinned memory, planar output left on the device, the next
// frame parsed while the last one decodes, and the fastest of several ways to drive it.
#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>

#include "tests/bench/cpu_library.hpp"
#include "tests/bench/harness.hpp"
#include "tests/bench/input_memory.hpp"
#include "tests/bench/nvjpeg2k.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

/// Spares the library a reallocation whenever a frame is a little larger than those before it.
constexpr size_t kAllocationPadding = size_t{4} << 20;
constexpr Seconds kTrial{0.5};
constexpr unsigned kCheckedFrames = 2;

using Library = Owned<nvjpeg2kHandle, nvjpeg2kDestroy>;
using State = Owned<nvjpeg2kDecodeState, nvjpeg2kDecodeStateDestroy>;
using Parsed = Owned<nvjpeg2kStream, nvjpeg2kStreamDestroy>;
using Event = Owned<CUevent_st, cudaEventDestroy>;
using DeviceMemory = Owned<void, cudaFree>;

/// Hands out the clip's frames in turn.
class Source {
 public:
  explicit Source(Clip clip) : clip_(std::move(clip)) {}

  size_t next() { return next_++ % clip_.size(); }
  [[nodiscard]] Bytes frame(size_t index) const { return clip_.frame(index); }

 private:
  Clip clip_;
  std::atomic<size_t> next_ = 0;
};

/// Spinning reacts sooner; sleeping leaves the core to threads that are parsing.
enum class Wait : uint8_t { spin, sleep };

/// A state, a stream and an output.
class Decoder {
 public:
  Decoder(nvjpeg2kHandle_t library, Source& source) : library_(library), source_(source) {
    state_ = create<State>("create a state",
                           [&](auto** out) { return nvjpeg2kDecodeStateCreate(library, out); });
    stream_ = make_stream();
    done_ = create<Event>("create an event", [](auto** out) {
      return cudaEventCreateWithFlags(out, cudaEventBlockingSync | cudaEventDisableTiming);
    });
    for (Parsed* parsed : {&next_.parsed, &current_.parsed}) {
      *parsed = create<Parsed>("create a parser", nvjpeg2kStreamCreate);
    }
    parse_next();
    allocate_output();
  }

  /// The last frame must have been finished.
  void start_and_parse_ahead() {
    start_decoding();
    parse_next();
  }

  void finish(Wait wait) {
    if (wait == Wait::spin) return check(cudaStreamSynchronize(stream_.get()), "finish a frame");
    check(cudaEventRecord(done_.get(), stream_.get()), "record an event");
    check(cudaEventSynchronize(done_.get()), "finish a frame");
  }

  /// Leaves nothing parsed ahead, so only this call may follow.
  void parse_and_decode() {
    parse_next();
    start_decoding();
    finish(Wait::spin);
  }

  /// The frame last decoded.
  [[nodiscard]] Specimen download() const {
    Specimen specimen{current_.index, {}};
    for (size_t c = 0; c < layouts_.size(); ++c) {
      std::vector<uint8_t> bytes(layouts_[c].row_step * layouts_[c].height);
      check(cudaMemcpy(bytes.data(), planes_[c], bytes.size(), cudaMemcpyDeviceToHost),
            "download a plane");
      specimen.picture.push_back(copy_samples(bytes.data(), layouts_[c]));
    }
    return specimen;
  }

 private:
  struct Frame {
    size_t index = 0;
    Parsed parsed;
  };

  void parse_next() {
    next_.index = source_.next();
    const Bytes bytes = source_.frame(next_.index);
    check(nvjpeg2kStreamParse(library_, bytes.data(), bytes.size(), 0, 0, next_.parsed.get()),
          "parse the frame");
  }

  void start_decoding() {
    std::swap(current_, next_);
    const auto type = layouts_.front().depth > 8 ? NVJPEG2K_UINT16 : NVJPEG2K_UINT8;
    output_ = {planes_.data(), pitches_.data(), type, static_cast<uint32_t>(planes_.size())};
    check(nvjpeg2kDecode(library_, state_.get(), current_.parsed.get(), &output_, stream_.get()),
          "decode the frame");
  }

  void allocate_output() {
    nvjpeg2kImageInfo_t image{};
    check(nvjpeg2kStreamGetImageInfo(next_.parsed.get(), &image), "describe the frame");
    for (uint32_t c = 0; c < image.num_components; ++c) {
      nvjpeg2kImageComponentInfo_t info{};
      check(nvjpeg2kStreamGetImageComponentInfo(next_.parsed.get(), &info, c),
            "describe a component");
      Layout layout{.width = info.component_width,
                    .height = info.component_height,
                    .pixel_step = info.precision > 8 ? 2U : 1U,
                    .depth = info.precision};
      memory_.push_back(create<DeviceMemory>("allocate a plane", [&](void** out) {
        return cudaMallocPitch(out, &layout.row_step, layout.width * layout.pixel_step,
                               layout.height);
      }));
      planes_.push_back(memory_.back().get());
      pitches_.push_back(layout.row_step);
      layouts_.push_back(layout);
    }
  }

  nvjpeg2kHandle_t library_;
  Source& source_;
  Stream stream_;
  Event done_;
  State state_;
  Frame current_, next_;
  std::vector<DeviceMemory> memory_;
  std::vector<Layout> layouts_;
  std::vector<void*> planes_;
  std::vector<size_t> pitches_;
  nvjpeg2kImage_t output_{};
};

struct Setup {
  unsigned threads = 0;
  /// Of each thread. One small tile leaves most of the GPU idle.
  unsigned streams = 1;
  Wait wait = Wait::spin;
};

class Peer {
 public:
  explicit Peer(Clip clip)
      : library_(create<Library>("start", nvjpeg2kCreateSimple)), source_(std::move(clip)) {
    check(nvjpeg2kSetDeviceMemoryPadding(kAllocationPadding, library_.get()), "set its padding");
    check(nvjpeg2kSetPinnedMemoryPadding(kAllocationPadding, library_.get()), "set its padding");
  }

  double rate(const Setup& setup, unsigned runs, Seconds each) {
    const size_t count = size_t{setup.threads} * setup.streams;
    while (decoders_.size() < count) {
      // A state allocates on first use.
      decoders_.emplace_back(library_.get(), source_).start_and_parse_ahead();
      decoders_.back().finish(Wait::spin);
    }
    Meter meter;
    std::vector<size_t> turns(setup.threads);
    Workers workers(meter, setup.threads, [&](unsigned thread) {
      const auto in_turn = [&]() -> Decoder& {
        return decoders_[thread + turns[thread] % setup.streams * setup.threads];
      };
      in_turn().start_and_parse_ahead();
      ++turns[thread];
      in_turn().finish(setup.wait);
    });
    meter.wait_for(each / 4);
    meter.wait_for_frames(count);
    const Runs timed(meter, runs, each);
    workers.stop();
    for (Decoder& decoder : decoders_) decoder.finish(Wait::spin);
    return timed.median_rate();
  }

  /// Tries each set-up briefly.
  Setup fastest(const std::vector<std::string>& thread_counts,
                const std::vector<std::string>& stream_counts) {
    Setup best;
    double best_rate = 0;
    for (const std::string& threads : thread_counts) {
      for (const std::string& streams : stream_counts) {
        for (const Wait wait : {Wait::spin, Wait::sleep}) {
          const Setup setup{static_cast<unsigned>(std::stoul(threads)),
                            static_cast<unsigned>(std::stoul(streams)), wait};
          const double trial = rate(setup, 1, kTrial / stream_counts.size());
          const char* manner = wait == Wait::spin ? "_spin" : "_sleep";
          report(concat("trial_fps_", threads, 'x', streams, manner), trial);
          if (trial > best_rate) {
            best = setup;
            best_rate = trial;
          }
        }
      }
    }
    return best;
  }

  Specimen decode_once() {
    Decoder only(library_.get(), source_);
    only.parse_and_decode();
    return only.download();
  }

  Decoder& decoder(size_t index) { return decoders_.at(index); }

 private:
  Library library_;
  Source source_;
  std::deque<Decoder> decoders_;
};

void time_nvjpeg2k(const Arguments& arguments, const Clip& clip) {
  allow_many_streams();
  Peer peer(in_input_memory(arguments, clip));
  if (!arguments.all("once").empty()) {
    report("name", nvjpeg2k_name());
    return report_difference(clip, {peer.decode_once()}, 0);
  }
  const Setup setup = peer.fastest(arguments.all("threads"), arguments.all("streams"));
  report("name", nvjpeg2k_name());
  report("threads", setup.threads);
  report("streams", setup.streams);
  report("fps", peer.rate(setup, arguments.count("runs"), Seconds(arguments.number("seconds"))));

  std::vector<Specimen> specimens(std::min(kCheckedFrames, setup.threads));
  for (size_t i = 0; i < specimens.size(); ++i) specimens[i] = peer.decoder(i).download();
  report("latency_ms", milliseconds(median_latency([&] { peer.decoder(0).parse_and_decode(); })));
  report_difference(clip, specimens, 0);
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_nvjpeg2k);
}
