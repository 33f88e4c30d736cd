#include "python/core/memory.hpp"

namespace cudaintra::python {
namespace {

using Encoder = Engine<cudaintra_encoder, cudaintra_encoder_create, cudaintra_encoder_destroy,
                       cudaintra_encoder_counter>;

struct DestroyEncoding {
  void operator()(cudaintra_encoding* encoding) const {
    without_gil([encoding] { cudaintra_encoding_destroy(encoding); });
  }
};

/// `start` makes the encoding. Returns each image's bytes, or else its status and message.
template <typename Start>
nb::list results_of(size_t count, const Start& start) {
  cudaintra_encoding* started = nullptr;
  check(without_gil([&] { return start(&started); }));
  const std::unique_ptr<cudaintra_encoding, DestroyEncoding> encoding(started);
  await(started, count, cudaintra_encoding_poll, cudaintra_encoding_wait);
  nb::list results;
  for (size_t i = 0; i < count; ++i) {
    auto image = sized<cudaintra_encoded_image>();
    check(cudaintra_encoding_image(started, i, &image));
    image.status == CUDAINTRA_OK
        ? results.append(nb::bytes(image.data, image.size))
        : results.append(nb::make_tuple(+image.status, text_of(image.message)));
  }
  return results;
}

cudaintra_encode_settings settings_of(const nb::dict& fields) {
  const auto number = [&](const char* name) { return nb::cast<uint32_t>(fields[name]); };
  return {sizeof(cudaintra_encode_settings),
          static_cast<cudaintra_mode>(number("mode")),
          number("quality"),
          nb::cast<uint64_t>(fields["size"]),
          static_cast<cudaintra_profile>(number("profile")),
          static_cast<cudaintra_container>(number("container")),
          nb::cast<int32_t>(fields["levels"]),
          static_cast<cudaintra_progression>(number("progression")),
          number("block_width"),
          number("block_height")};
}

/// A tensor; its height, width and channels; and its colour space.
using Described = std::tuple<const Tensor*, uint32_t, uint32_t, uint32_t, int>;

nb::list encode(const Encoder& encoder, const nb::dict& fields,
                const std::vector<Described>& images, uint32_t depth, bool is_interleaved,
                uintptr_t stream) {
  const cudaintra_encode_settings settings = settings_of(fields);
  std::vector<cudaintra_picture> pictures;
  for (const auto& [tensor, height, width, channels, color] : images) {
    cudaintra_picture& picture = pictures.emplace_back(sized<cudaintra_picture>());
    picture.width = width;
    picture.height = height;
    picture.channel_count = channels;
    picture.sample_type =
        static_cast<cudaintra_sample_type>(tensor->sample_type().value_or(CUDAINTRA_FLOAT32));
    picture.depth = depth;
    picture.color = static_cast<cudaintra_color>(color);
    picture.layout = is_interleaved ? CUDAINTRA_INTERLEAVED : CUDAINTRA_PLANAR;
    picture.memory = tensor->memory();
    picture.data = tensor->data();
    picture.size = tensor->array.nbytes();
  }
  return results_of(pictures.size(), [&](cudaintra_encoding** encoding) {
    return cudaintra_encode(encoder.get(), &settings, pictures.data(), pictures.size(),
                            pointer_at(stream), encoding);
  });
}

nb::list transcode(const Encoder& encoder, const nb::list& sources, bool is_file,
                   uint64_t max_pixels) {
  const Buffers buffers(sources);
  std::vector<cudaintra_input> inputs = buffers.inputs();
  for (cudaintra_input& input : inputs) input.max_pixels = max_pixels;
  return results_of(inputs.size(), [&](cudaintra_encoding** encoding) {
    return cudaintra_transcode(encoder.get(), is_file ? CUDAINTRA_JPH : CUDAINTRA_CODESTREAM,
                               inputs.data(), inputs.size(), encoding);
  });
}

}  // namespace

void bind_encoding(nb::module_& module) {
  Encoder::bind(module, "Encoder").def("encode", encode).def("transcode", transcode);
}

}  // namespace cudaintra::python
