#include "jobs/picture_files.hpp"

#include <png.h>
#include <tiffio.h>
#include <unistd.h>

#include <system_error>

#include "jobs/files.hpp"

namespace cudaintra::jobs {
namespace {

/// zlib's higher levels take several times as long, for a few percent of a photograph.
constexpr int kCompressionLevel = 1;

class PngWriter {
 public:
  PngWriter() = default;
  ~PngWriter() { png_destroy_write_struct(&png_, &info_); }
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;

  /// libpng leaves by longjmp if it fails, so nothing here may need a destructor.
  bool write(const Picture& picture, std::vector<uint8_t>& file) {
    if (info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_write_fn(png_, &file, append, [](png_structp) {});
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png_, info_, picture.width, picture.height,
                 static_cast<int>(8 * picture.sample_bytes), color_type(picture),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_compression_level(png_, kCompressionLevel);
    png_set_filter(png_, 0, PNG_FILTER_PAETH);
    png_write_info(png_, info_);
    png_set_swap(png_);
    for (size_t y = 0; y < picture.height; ++y)
      png_write_row(png_, &picture.samples[y * picture.row_bytes()]);
    png_write_end(png_, nullptr);
    return true;
  }

 private:
  static int color_type(const Picture& picture) {
    if (picture.channels == 1) return PNG_COLOR_TYPE_GRAY;
    return picture.channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGB_ALPHA;
  }

  static void append(png_structp png, png_bytep bytes, size_t size) {
    auto& file = *static_cast<std::vector<uint8_t>*>(png_get_io_ptr(png));
    try {
      file.insert(file.end(), bytes, bytes + size);
      return;
    } catch (const std::bad_alloc&) {
      file = {};
    }
    png_error(png, "out of memory");
  }

  png_structp png_ = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info_ = png_create_info_struct(png_);
};

bool write_tiff_image(TIFF* tiff, const Picture& picture) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, picture.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, picture.height);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, picture.channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * picture.sample_bytes);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
               picture.channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  const uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (picture.channels == 4) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, picture.height);
  // A raw strip is only read.
  auto* samples = const_cast<uint8_t*>(picture.samples.data());
  return TIFFWriteRawStrip(tiff, 0, samples, std::ssize(picture.samples)) >= 0 &&
         TIFFFlush(tiff) == 1;
}

}  // namespace

std::vector<uint8_t> encode_png(const Picture& picture) {
  std::vector<uint8_t> file;
  if (!PngWriter().write(picture, file))
    throw std::runtime_error("libpng cannot write the picture");
  return file;
}

void write_png(const std::string& path, const Picture& picture) {
  write_file(path, encode_png(picture));
}

void write_tiff(const std::string& path, const Picture& picture) {
  OutputFile file(path);
  // libtiff closes the descriptor that it is given.
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(
      TIFFFdOpen(dup(fileno(file.stream())), path.c_str(), "wl"), TIFFClose);
  if (!tiff || !write_tiff_image(tiff.get(), picture))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  file.commit();
}

}  // namespace cudaintra::jobs
