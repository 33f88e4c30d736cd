// The C interface for writing HTJ2K.
#include "api/calls.hpp"
#include "api/encoder_work.hpp"
#include "api/picture.hpp"
#include "codec/j2k/encode/transcoding.hpp"

using namespace cudaintra::api;

// NOLINTBEGIN(readability-identifier-naming)
struct cudaintra_encoder {
  std::shared_ptr<Engine> shared;
};

struct cudaintra_encoding : EncoderWork {
  using EncoderWork::EncoderWork;
};
// NOLINTEND(readability-identifier-naming)

cudaintra_status cudaintra_encoder_create(const cudaintra_encoder_options* options,
                                          cudaintra_encoder** encoder) {
  return create_engine(options, encoder);
}

void cudaintra_encoder_destroy(cudaintra_encoder* encoder) {
  destroy_engine(encoder);
}

cudaintra_status cudaintra_encoder_counter(const cudaintra_encoder* encoder, const char* name,
                                           uint64_t* value) {
  return guarded([&] {
    given(value, "value") = engine_of(encoder, "encoder")->counter(&given(name, "name"));
  });
}

cudaintra_status cudaintra_encode(cudaintra_encoder* encoder,
                                  const cudaintra_encode_settings* settings,
                                  const cudaintra_picture* pictures, size_t count, void* stream,
                                  cudaintra_encoding** encoding) {
  return guarded([&] {
    auto& result = cleared(encoding);
    const auto& engine = engine_of(encoder, "encoder");
    const auto asked =
        settings != nullptr ? read_array(settings, 1, "settings")[0] : cudaintra_encode_settings{};
    result =
        new cudaintra_encoding(engine, make_jobs(read_array(pictures, count, "picture"),
                                                 settings_of(asked), engine->interop(), stream));
  });
}

cudaintra_status cudaintra_transcode(cudaintra_encoder* encoder, cudaintra_container container,
                                     const cudaintra_input* inputs, size_t count,
                                     cudaintra_encoding** encoding) {
  return guarded([&] {
    auto& result = cleared(encoding);
    const cudaintra::j2k::Wrapping wrapping = wrapping_of(container);
    CodingJobs jobs;
    for (const Source& source : sources_of(inputs, count)) {
      require(
          source.options.reduce == 0 && source.options.region.empty() && !source.shaping->is_given,
          "input ", jobs.size(), " can only be transcoded whole");
      auto job = std::make_unique<cudaintra::j2k::TranscodeJob>();
      job->input = source.bytes;
      job->max_pixels = source.options.max_pixels;
      job->wrapping = wrapping;
      jobs.push_back(std::move(job));
    }
    result = new cudaintra_encoding(engine_of(encoder, "encoder"), std::move(jobs));
  });
}

cudaintra_status cudaintra_encoding_poll(cudaintra_encoding* encoding) {
  return guarded([&] { return work_of(encoding, "encoding").poll(); });
}

cudaintra_status cudaintra_encoding_wait(cudaintra_encoding* encoding) {
  return guarded([&] { return work_of(encoding, "encoding").wait(); });
}

cudaintra_status cudaintra_encoding_destroy(cudaintra_encoding* encoding) {
  return destroy_work(encoding);
}

cudaintra_status cudaintra_encoding_image(cudaintra_encoding* encoding, size_t index,
                                          cudaintra_encoded_image* image) {
  return guarded([&]() -> Outcome {
    if (!work_of(encoding, "encoding").has_finished()) return {CUDAINTRA_PENDING};
    write_struct(image, encoding->describe_image(index), "image");
    return {};
  });
}
