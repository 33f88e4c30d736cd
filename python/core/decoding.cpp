#include "python/core/memory.hpp"

namespace cudaintra::python {
namespace {

using Decoder = Engine<cudaintra_decoder, cudaintra_decoder_create, cudaintra_decoder_destroy,
                       cudaintra_decoder_counter>;
/// With padding, it may start before the image.
using SignedRegion = std::tuple<int32_t, int32_t, uint32_t, uint32_t>;

struct Shaping {
  int conversion = 0;
  /// The colour space, the matrix, the transfer and the range.
  std::tuple<int, uint32_t, uint32_t, int> assumed;
  bool pads = false;
  std::vector<uint32_t> channels;
  int float_type = 0;
  /// Of one length.
  std::vector<float> scales, offsets;

  /// It points into this.
  [[nodiscard]] cudaintra_shaping view() const {
    if (scales.size() != offsets.size()) throw nb::value_error("scale and offset differ in length");
    const auto [color, matrix, transfer, range] = assumed;
    return {sizeof(cudaintra_shaping),
            static_cast<cudaintra_color>(color),
            matrix,
            transfer,
            static_cast<cudaintra_range>(range),
            static_cast<cudaintra_conversion>(conversion),
            pads ? 1U : 0U,
            channels.data(),
            channels.size(),
            static_cast<cudaintra_sample_type>(float_type),
            static_cast<uint32_t>(scales.size()),
            scales.empty() ? nullptr : scales.data(),
            scales.empty() ? nullptr : offsets.data()};
  }
};

void set_region(const SignedRegion& region, cudaintra_input& input) {
  const auto [x, y, width, height] = region;
  input.region = {static_cast<uint32_t>(std::max(x, 0)), static_cast<uint32_t>(std::max(y, 0)),
                  width, height};
  input.left_padding = input.region.x - x;
  input.top_padding = input.region.y - y;
}

/// An image that cannot be read has a place in the first group.
class Batch {
 public:
  /// `regions` has none, or one for each source.
  Batch(Decoder* decoder, const nb::list& sources, const std::vector<SignedRegion>& regions,
        uint32_t reduce, uint64_t max_pixels, const Shaping& shaping)
      : buffers_(sources), size_(sources.size()) {
    const cudaintra_shaping view = shaping.view();
    std::vector<cudaintra_input> inputs = buffers_.inputs();
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!regions.empty()) set_region(regions.at(i), inputs[i]);
      inputs[i].reduce = reduce;
      inputs[i].max_pixels = max_pixels;
      inputs[i].shaping = &view;
    }
    const nb::gil_scoped_release released;
    cudaintra_batch* made = nullptr;
    check(cudaintra_inspect(decoder != nullptr ? decoder->get() : nullptr, inputs.data(), size_,
                            &made));
    handle_.reset(made);
    size_t placed = 0;
    for (size_t i = 0; i < cudaintra_batch_group_count(get()); ++i) placed += group(i).image_count;
    if (placed == size_) return;
    check(cudaintra_fill_gaps(get(), &made));
    handle_.reset(made);
  }

  [[nodiscard]] cudaintra_batch* get() const { return handle_.get(); }
  [[nodiscard]] size_t size() const { return size_; }

  [[nodiscard]] nb::list groups() const {
    nb::list found;
    for (size_t i = 0; i < cudaintra_batch_group_count(get()); ++i) {
      const cudaintra_group facts = group(i);
      std::vector<std::pair<uint32_t, uint32_t>> sizes;
      for (const cudaintra_channel& channel : channels_of(facts.indices[0], facts.channel_count))
        sizes.emplace_back(channel.height, channel.width);
      found.append(nb::make_tuple(facts.image_count, sizes, +facts.sample_type));
    }
    return found;
  }

  [[nodiscard]] nb::tuple image(size_t index) const {
    auto facts = sized<cudaintra_image>();
    check(cudaintra_batch_image(get(), index, &facts));
    return nb::make_tuple(+facts.status, text_of(facts.message), facts.group, facts.index_in_group);
  }

  /// Of a batch of one.
  [[nodiscard]] nb::dict describe() const {
    auto facts = sized<cudaintra_image>();
    auto coded = sized<cudaintra_structure>();
    check(cudaintra_batch_image(get(), 0, &facts));
    check(cudaintra_batch_structure(get(), 0, &coded));
    nb::list channels;
    for (const cudaintra_channel& channel : channels_of(0, group(0).channel_count))
      channels.append(nb::make_tuple(channel.dy, channel.dx, channel.depth, channel.is_signed != 0,
                                     +channel.role));
    nb::dict found;
    found["size"] = nb::make_tuple(facts.full_height, facts.full_width);
    found["origin"] = nb::make_tuple(coded.y0, coded.x0);
    found["color"] = +facts.color;
    found["channels"] = channels;
    found["levels"] = coded.levels;
    found["reversible"] = coded.is_reversible != 0;
    found["tile_grid"] = nb::make_tuple(coded.tiles_down, coded.tiles_across);
    found["tile_shape"] = nb::make_tuple(coded.tile_height, coded.tile_width);
    found["icc_profile"] = nb::bytes(coded.icc_profile, coded.icc_profile_size);
    return found;
  }

 private:
  [[nodiscard]] cudaintra_group group(size_t index) const {
    auto facts = sized<cudaintra_group>();
    check(cudaintra_batch_group(get(), index, &facts));
    return facts;
  }

  [[nodiscard]] std::vector<cudaintra_channel> channels_of(size_t image, size_t count) const {
    std::vector channels(count, sized<cudaintra_channel>());
    for (size_t i = 0; i < count; ++i)
      check(cudaintra_batch_channel(get(), image, i, &channels[i]));
    return channels;
  }

  Buffers buffers_;
  size_t size_;
  std::unique_ptr<cudaintra_batch, void (*)(cudaintra_batch*)> handle_{nullptr,
                                                                       cudaintra_batch_destroy};
};

class Submission {
 public:
  /// `tensors` has one for each group, or none for the decoder's own device memory.
  Submission(const Decoder& decoder, const Batch& batch, bool is_interleaved,
             const std::vector<const Tensor*>& tensors, uintptr_t stream)
      : size_(batch.size()) {
    held_.append(nb::find(batch));
    std::vector outputs(cudaintra_batch_group_count(batch.get()), sized<cudaintra_output>());
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].layout = is_interleaved ? CUDAINTRA_INTERLEAVED : CUDAINTRA_PLANAR;
      if (tensors.empty()) continue;
      const Tensor& tensor = *tensors.at(i);
      held_.append(nb::find(tensor));
      outputs[i].memory = tensor.memory();
      outputs[i].data = tensor.data();
      outputs[i].size = tensor.array.nbytes();
    }
    check(without_gil([&] {
      return cudaintra_submit(decoder.get(), batch.get(), outputs.data(), outputs.size(),
                              pointer_at(stream), &handle_);
    }));
    // A tensor's deleter is not told which streams still read it.
    if (tensors.empty()) cudaintra_submission_share(handle_);
  }

  ~Submission() {
    // A failed GPU may still write the tensors.
    if (without_gil([this] { return cudaintra_submission_destroy(handle_); }) != CUDAINTRA_OK)
      held_.inc_ref();
  }
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  /// Returns the images of which there is anything to say.
  nb::list wait() {
    await(handle_, size_, cudaintra_submission_poll, cudaintra_submission_wait);
    nb::list remarks;
    for (size_t i = 0; i < size_; ++i) {
      auto facts = sized<cudaintra_image>();
      check(cudaintra_submission_image(handle_, i, &facts));
      if (facts.status != CUDAINTRA_OK || *facts.message != 0 || *facts.warning != 0)
        remarks.append(
            nb::make_tuple(i, +facts.status, text_of(facts.message), text_of(facts.warning)));
    }
    return remarks;
  }

  void order_before(uintptr_t stream) {
    check(
        without_gil([&] { return cudaintra_submission_stream_wait(handle_, pointer_at(stream)); }));
  }

  [[nodiscard]] uintptr_t address(size_t group) const {
    return reinterpret_cast<uintptr_t>(cudaintra_submission_data(handle_, group));
  }

 private:
  size_t size_;
  /// The batch and the tensors.
  nb::list held_;
  cudaintra_submission* handle_ = nullptr;
};

}  // namespace

void bind_decoding(nb::module_& module) {
  using Floats = std::vector<float>;
  Decoder::bind(module, "Decoder");
  nb::class_<Shaping>(module, "Shaping")
      .def(nb::init<int, std::tuple<int, uint32_t, uint32_t, int>, bool, std::vector<uint32_t>, int,
                    Floats, Floats>());
  nb::class_<Batch>(module, "Batch")
      .def(nb::init<Decoder*, const nb::list&, const std::vector<SignedRegion>&, uint32_t, uint64_t,
                    const Shaping&>(),
           nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg())
      .def("groups", &Batch::groups)
      .def("image", &Batch::image)
      .def("describe", &Batch::describe);
  nb::class_<Submission>(module, "Submission")
      .def(nb::init<const Decoder&, const Batch&, bool, const std::vector<const Tensor*>&,
                    uintptr_t>())
      .def("wait", &Submission::wait)
      .def("order_before", &Submission::order_before)
      .def("address", &Submission::address);
}

}  // namespace cudaintra::python
