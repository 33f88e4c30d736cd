#include "tests/bench/cpu_library.hpp"

#include <openjpeg.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <stdexcept>

#ifdef CUDAINTRA_HAVE_OPENJPH
#include <openjph/ojph_codestream.h>
#include <openjph/ojph_file.h>
#include <openjph/ojph_mem.h>
#include <openjph/ojph_params.h>
#include <openjph/ojph_version.h>
#endif

#include "codec/base/error.hpp"
#include "tests/bench/jxrlib.hpp"
#include "tests/bench/owned.hpp"

namespace cudaintra::bench {
namespace {

OPJ_SIZE_T read_bytes(void* buffer, OPJ_SIZE_T wanted, void* user) {
  Bytes& rest = *static_cast<Bytes*>(user);
  if (rest.empty()) return static_cast<OPJ_SIZE_T>(-1);
  const size_t size = std::min(wanted, rest.size());
  std::memcpy(buffer, rest.data(), size);
  rest = rest.subspan(size);
  return size;
}

#ifdef CUDAINTRA_HAVE_OPENJPH
/// Bit 14 of Rsiz, which follows SOC, SIZ and Lsiz.
bool is_high_throughput(Bytes codestream) {
  return codestream.size() > 6 && codestream[6] & 0x40;
}

void decode_with_openjph(Bytes codestream, const LibraryOptions& options, Picture& picture) {
  // Restarting keeps the library's memory from one frame to the next.
  thread_local ojph::codestream decoder;
  decoder.restart();
  ojph::mem_infile file;
  file.open(codestream.data(), codestream.size());
  decoder.read_headers(&file);
  decoder.restrict_input_resolution(options.reduce, options.reduce);
  decoder.create();

  const ojph::param_siz siz = decoder.access_siz();
  picture.resize(siz.get_num_components());
  std::vector<uint16_t*> next_row;
  size_t rows = 0;
  for (uint32_t c = 0; c < picture.size(); ++c) {
    picture[c].resize(siz.get_recon_width(c), siz.get_recon_height(c));
    next_row.push_back(picture[c].values.data());
    rows += picture[c].height;
  }
  for (; rows > 0; --rows) {
    ojph::ui32 c = 0;
    const int32_t* row = decoder.pull(c)->i32;
    const int32_t top = (1 << siz.get_bit_depth(c)) - 1;
    next_row[c] = std::transform(row, row + picture[c].width, next_row[c],
                                 [top](int32_t value) { return std::clamp(value, 0, top); });
  }
  decoder.close();
}
#endif

#ifdef CUDAINTRA_HAVE_JXRLIB
void decode_jpeg_xr(Bytes file, const LibraryOptions& options, Picture& picture) {
  if (options.reduce != 0) throw std::runtime_error("jxrlib is run at full resolution only");
  thread_local InterleavedPicture pixels;
  decode_with_jxrlib(file, pixels);
  if (options.needs_picture) picture = pixels.split();
}
#else
void decode_jpeg_xr(Bytes /*file*/, const LibraryOptions& /*options*/, Picture& /*picture*/) {
  throw std::runtime_error("jxrlib was missing when the benchmark was built");
}
#endif

}  // namespace

void decode_with_openjpeg(Bytes codestream, const LibraryOptions& options, Picture& picture) {
  const Owned<opj_stream_t, opj_stream_destroy> stream(opj_stream_default_create(OPJ_TRUE));
  opj_stream_set_read_function(stream.get(), read_bytes);
  opj_stream_set_user_data(stream.get(), &codestream, nullptr);
  opj_stream_set_user_data_length(stream.get(), codestream.size());

  const Owned<opj_codec_t, opj_destroy_codec> codec(opj_create_decompress(OPJ_CODEC_J2K));
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  parameters.cp_reduce = options.reduce;
  opj_setup_decoder(codec.get(), &parameters);
  if (options.threads > 1) opj_codec_set_threads(codec.get(), static_cast<int>(options.threads));

  opj_image_t* header = nullptr;
  const bool has_header = opj_read_header(stream.get(), codec.get(), &header);
  const Owned<opj_image_t, opj_image_destroy> image(header);
  if (!has_header || !opj_decode(codec.get(), stream.get(), image.get())) {
    throw std::runtime_error("OpenJPEG cannot decode the frame");
  }
  picture.resize(image->numcomps);
  for (size_t c = 0; c < picture.size(); ++c) {
    const opj_image_comp_t& component = image->comps[c];
    picture[c].resize(component.w, component.h);
    std::copy_n(component.data, picture[c].values.size(), picture[c].values.begin());
  }
}

bool is_jpeg_xr(Bytes frame) {
  return frame.size() >= 3 && std::memcmp(frame.data(), "II\xBC", 3) == 0;
}

std::string library_for(Bytes codestream) {
  if (is_jpeg_xr(codestream)) return "jxrlib";
#ifdef CUDAINTRA_HAVE_OPENJPH
  if (is_high_throughput(codestream)) {
    return concat("OpenJPH ", OPENJPH_VERSION_MAJOR, '.', OPENJPH_VERSION_MINOR, '.',
                  OPENJPH_VERSION_PATCH);
  }
#endif
  return concat("OpenJPEG ", opj_version());
}

void decode_with_library(Bytes codestream, const LibraryOptions& options, Picture& picture) {
  if (is_jpeg_xr(codestream)) return decode_jpeg_xr(codestream, options, picture);
#ifdef CUDAINTRA_HAVE_OPENJPH
  if (is_high_throughput(codestream)) return decode_with_openjph(codestream, options, picture);
#endif
  decode_with_openjpeg(codestream, options, picture);
}

void report_difference(const Clip& clip, const std::vector<Specimen>& specimens, unsigned reduce) {
  if (specimens.empty()) throw std::runtime_error("no frame was checked");
  const unsigned workers = std::min<size_t>(usable_cores(), specimens.size());
  const LibraryOptions options{.reduce = reduce, .threads = usable_cores() / workers};
  std::atomic<size_t> next = 0;
  const auto check_some = [&] {
    Difference worst;
    Picture expected;
    for (size_t i = next++; i < specimens.size(); i = next++) {
      decode_with_library(clip.frame(specimens[i].frame), options, expected);
      worst.include(compare(specimens[i].picture, expected));
    }
    return worst;
  };
  std::vector<std::future<Difference>> parts(workers);
  for (auto& part : parts) part = std::async(std::launch::async, check_some);
  Difference worst;
  for (auto& part : parts) worst.include(part.get());

  report("checked_frames", specimens.size());
  report("peak_error", worst.peak);
  report("mean_square_error", worst.mean_square);
}

unsigned usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace cudaintra::bench
