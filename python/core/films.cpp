#include "codec/base/process.hpp"
#include "codec/engine/quarantine.hpp"
#include "jobs/film.hpp"
#include "python/core/memory.hpp"

namespace cudaintra::python {
namespace {

std::unique_ptr<archive::Track> refuse_movie(const archive::TrackSource& /*source*/,
                                             archive::FrameRange /*range*/) {
  fail(Fault::unsupported, "of video containers only MXF can be read from Python");
}

nb::object array_of(const jobs::CodedFrame::Codestream& codestream) {
  auto blob = std::make_unique<archive::Blob>(codestream.blob);
  const nb::capsule owner(blob.get(),
                          [](void* kept) noexcept { delete static_cast<archive::Blob*>(kept); });
  std::ignore = blob.release();
  return nb::ndarray<nb::numpy, const uint8_t>(codestream.bytes.data(), {codestream.bytes.size()},
                                               owner)
      .cast();
}

class Film {
 public:
  Film(nb::handle path, nb::handle options) {
    const std::string name = path_of(path);
    const archive::Access access = access_of(options);
    film_ = without_gil([&] { return std::make_shared<jobs::Film>(name, access); });
  }
  /// A child of `fork` lacks the threads that it would wait for.
  ~Film() {
    if (!birthplace_.is_here()) keep_forever(film_);
  }
  Film(const Film&) = delete;
  Film& operator=(const Film&) = delete;

  [[nodiscard]] nb::tuple describe() const {
    const archive::TrackInfo& info = film_->info();
    const ColorSpace space = info.color.space;
    const ColorSignal& signal = info.color.signal;
    const int color = space == ColorSpace::rgb   ? CUDAINTRA_COLOR_RGB
                      : space == ColorSpace::yuv ? CUDAINTRA_COLOR_YUV
                      : space == ColorSpace::xyz ? CUDAINTRA_COLOR_XYZ
                                                 : CUDAINTRA_COLOR_UNKNOWN;
    const archive::Ratio rate = info.states_rate ? info.frame_rate : archive::Ratio{};
    return nb::make_tuple(
        film_->size(), std::pair(rate.numerator, rate.denominator), info.has_fields,
        nb::make_tuple(color, +signal.matrix, +signal.transfer, static_cast<int>(signal.range)));
  }

  nb::list read(const std::vector<uint64_t>& numbers) {
    for (const uint64_t number : numbers) {
      if (number >= film_->size()) throw nb::index_error("there is no such frame");
    }
    nb::list pictures;
    for (const auto& [codestream, damage] : without_gil([&] { return film_->read(numbers); }))
      pictures.append(nb::make_tuple(codestream.bytes.empty() ? nb::none() : array_of(codestream),
                                     text_of(damage)));
    return pictures;
  }

 private:
  Birthplace birthplace_;
  std::shared_ptr<jobs::Film> film_;
};

}  // namespace

archive::Access access_of(nb::handle options) {
  const auto text = [&](const char* name) { return path_of(options.attr(name)); };
  const archive::KeyFiles files{text("keys"), text("kdm"), text("private_key")};
  return {text("cpl"), text("with_"), std::make_shared<archive::KeyRing>(archive::load_keys(files)),
          refuse_movie};
}

void bind_films(nb::module_& module) {
  nb::class_<Film>(module, "Film")
      .def(nb::init<nb::handle, nb::handle>())
      .def("describe", &Film::describe)
      .def("read", &Film::read);
}

}  // namespace cudaintra::python
