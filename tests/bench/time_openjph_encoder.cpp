// Times OpenJPH's encoder with a frame on each core, from memory to memory.
#include <openjph/ojph_codestream.h>
#include <openjph/ojph_file.h>
#include <openjph/ojph_mem.h>
#include <openjph/ojph_params.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "tests/bench/raw_clip.hpp"
#include "tests/bench/timing.hpp"

namespace cudaintra::bench {
namespace {

class Encoder {
 public:
  /// A quality of zero is lossless. The result lasts until the next call.
  Bytes encode(const RawShape& shape, unsigned quality, Bytes raw) {
    // Restarting keeps the library's memory from one frame to the next.
    codestream_.restart();
    describe(shape, quality);
    file_.open(raw.size());
    codestream_.write_headers(&file_);
    std::array<const uint8_t*, 3> rows{raw.data(), &raw[shape.offset(1)], &raw[shape.offset(2)]};
    ojph::ui32 c = 0;
    ojph::line_buf* line = codestream_.exchange(nullptr, c);
    for (size_t left = shape.height + 2 * shape.plane(1).height; left > 0; --left) {
      const Layout plane = shape.plane(c);
      const uint8_t* row = std::exchange(rows.at(c), rows.at(c) + plane.row_step);
      shape.depth > 8 ? std::copy_n(reinterpret_cast<const uint16_t*>(row), plane.width, line->i32)
                      : std::copy_n(row, plane.width, line->i32);
      line = codestream_.exchange(line, c);
    }
    codestream_.flush();
    const Bytes result(file_.get_data(), static_cast<size_t>(file_.tell()));
    codestream_.close();
    return result;
  }

 private:
  void describe(const RawShape& shape, unsigned quality) {
    ojph::param_siz siz = codestream_.access_siz();
    siz.set_image_extent(ojph::point(shape.width, shape.height));
    siz.set_num_components(3);
    for (ojph::ui32 c = 0; c < 3; ++c)
      siz.set_component(c, c > 0 ? ojph::point(shape.dx, shape.dy) : ojph::point(1, 1), shape.depth,
                        false);
    ojph::param_cod cod = codestream_.access_cod();
    cod.set_color_transform(shape.is_rgb);
    cod.set_reversible(quality == 0);
    if (quality > 0) codestream_.access_qcd().set_qfactor(quality);
    codestream_.set_planar(!shape.is_rgb);
  }

  ojph::codestream codestream_;
  ojph::mem_outfile file_;
};

void time_openjph_encoder(const Arguments& arguments, const Clip& clip) {
  const RawShape shape(arguments);
  const unsigned quality = arguments.count("target");
  std::vector<Encoder> encoders(usable_cores());
  std::atomic<size_t> next = 0;
  Meter meter;
  Workers workers(meter, encoders.size(), [&](unsigned worker) {
    encoders[worker].encode(shape, quality, clip.frame(next++));
  });
  meter.wait_for_frames(encoders.size());
  const Runs runs(meter, arguments.count("runs"), Seconds(arguments.number("seconds")));
  workers.stop();
  const Bytes source = clip.frame(clip.size() - 1),
              coded = encoders[0].encode(shape, quality, source);
  report("name", library_for(coded));
  report("fps", runs.median_rate());
  shape.report_loss(coded, source);
}

}  // namespace
}  // namespace cudaintra::bench

int main(int argc, char** argv) {
  return cudaintra::bench::run_program(argc, argv, cudaintra::bench::time_openjph_encoder);
}
