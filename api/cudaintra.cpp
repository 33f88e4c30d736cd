// The C interface for decoding.
#include "api/cudaintra.h"

#include "api/calls.hpp"
#include "api/submission.hpp"

using namespace cudaintra::api;

// NOLINTBEGIN(readability-identifier-naming)
struct cudaintra_decoder {
  std::shared_ptr<Engine> shared;
};

struct cudaintra_batch {
  std::shared_ptr<const Batch> shared;
};

struct cudaintra_submission : Submission {
  using Submission::Submission;
};
// NOLINTEND(readability-identifier-naming)

namespace {

const std::shared_ptr<Engine>& usable(const cudaintra_decoder* decoder) {
  return engine_of(decoder, "decoder");
}

Submission& usable(cudaintra_submission* submission) {
  return work_of(submission, "submission");
}

cudaintra_status read_batch(cudaintra_decoder* decoder, const cudaintra_input* inputs, size_t count,
                            Reading reading, cudaintra_batch** batch) {
  return guarded([&] {
    auto& result = cleared(batch);
    std::vector<Source> sources = sources_of(inputs, count);
    read_sources(sources, reading, decoder != nullptr ? &usable(decoder)->readers() : nullptr);
    result = new cudaintra_batch{std::make_shared<Batch>(std::move(sources))};
  });
}

}  // namespace

const char* cudaintra_version() {
  return CUDAINTRA_VERSION;
}

const char* cudaintra_last_error() {
  return last_error.data();
}

cudaintra_status cudaintra_decoder_create(const cudaintra_decoder_options* options,
                                          cudaintra_decoder** decoder) {
  return create_engine(options, decoder);
}

void cudaintra_decoder_destroy(cudaintra_decoder* decoder) {
  destroy_engine(decoder);
}

const char* cudaintra_counter_name(size_t index) {
  return cudaintra::api::counter_name(index);
}

cudaintra_status cudaintra_decoder_counter(const cudaintra_decoder* decoder, const char* name,
                                           uint64_t* value) {
  return guarded([&] { given(value, "value") = usable(decoder)->counter(&given(name, "name")); });
}

cudaintra_status cudaintra_inspect(cudaintra_decoder* decoder, const cudaintra_input* inputs,
                                   size_t count, cudaintra_batch** batch) {
  return read_batch(decoder, inputs, count, Reading::headers, batch);
}

cudaintra_status cudaintra_prepare(cudaintra_decoder* decoder, const cudaintra_input* inputs,
                                   size_t count, cudaintra_batch** batch) {
  return read_batch(decoder, inputs, count, Reading::packets, batch);
}

cudaintra_status cudaintra_regroup(const cudaintra_pick* picks, size_t count,
                                   cudaintra_batch** batch) {
  return guarded([&] {
    auto& result = cleared(batch);
    require(picks != nullptr || count == 0, "the picks are null");
    std::vector<Source> sources;
    sources.reserve(count);
    for (const cudaintra_pick& pick : std::span(picks, count)) {
      sources.push_back(given(pick.batch, "batch of a pick").shared->source(pick.index));
    }
    result = new cudaintra_batch{std::make_shared<Batch>(std::move(sources))};
  });
}

cudaintra_status cudaintra_fill_gaps(const cudaintra_batch* batch, cudaintra_batch** filled) {
  return guarded([&] {
    auto& result = cleared(filled);
    result = new cudaintra_batch{
        std::make_shared<Batch>(given(batch, "batch").shared->with_gaps_filled())};
  });
}

void cudaintra_batch_destroy(cudaintra_batch* batch) {
  delete batch;
}

size_t cudaintra_batch_group_count(const cudaintra_batch* batch) {
  return batch != nullptr ? batch->shared->groups().size() : 0;
}

cudaintra_status cudaintra_batch_group(const cudaintra_batch* batch, size_t index,
                                       cudaintra_group* group) {
  return guarded(
      [&] { write_struct(group, given(batch, "batch").shared->describe_group(index), "group"); });
}

cudaintra_status cudaintra_batch_image(const cudaintra_batch* batch, size_t index,
                                       cudaintra_image* image) {
  return guarded(
      [&] { write_struct(image, given(batch, "batch").shared->describe_image(index), "image"); });
}

cudaintra_status cudaintra_batch_channel(const cudaintra_batch* batch, size_t image, size_t index,
                                         cudaintra_channel* channel) {
  return guarded([&] {
    const auto& shape = given(batch, "batch").shared->source(image).shape;
    require(shape && index < shape->channels().size(), "image ", image, " has no channel ", index);
    write_struct(channel, shape->channels()[index], "channel");
  });
}

cudaintra_status cudaintra_batch_structure(const cudaintra_batch* batch, size_t image,
                                           cudaintra_structure* structure) {
  return guarded([&] {
    write_struct(structure, given(batch, "batch").shared->describe_structure(image), "structure");
  });
}

cudaintra_status cudaintra_submit(cudaintra_decoder* decoder, const cudaintra_batch* batch,
                                  const cudaintra_output* outputs, size_t output_count,
                                  void* stream, cudaintra_submission** submission) {
  return guarded([&] {
    auto& result = cleared(submission);
    result = new cudaintra_submission(usable(decoder), given(batch, "batch").shared,
                                      read_array(outputs, output_count, "output"), stream);
  });
}

cudaintra_status cudaintra_submission_poll(cudaintra_submission* submission) {
  return guarded([&] { return usable(submission).poll(); });
}

cudaintra_status cudaintra_submission_wait(cudaintra_submission* submission) {
  return guarded([&] { return usable(submission).wait(); });
}

cudaintra_status cudaintra_submission_stream_wait(cudaintra_submission* submission, void* stream) {
  return guarded([&] { return usable(submission).order_before(stream); });
}

void* cudaintra_submission_data(const cudaintra_submission* submission, size_t group) {
  return submission != nullptr && !submission->is_inherited() ? submission->data(group) : nullptr;
}

cudaintra_status cudaintra_submission_share(cudaintra_submission* submission) {
  return guarded([&] { usable(submission).share(); });
}

cudaintra_status cudaintra_submission_image(cudaintra_submission* submission, size_t index,
                                            cudaintra_image* image) {
  return guarded([&]() -> Outcome {
    if (!usable(submission).has_finished()) return {CUDAINTRA_PENDING};
    write_struct(image, submission->describe_image(index), "image");
    return {};
  });
}

cudaintra_status cudaintra_submission_destroy(cudaintra_submission* submission) {
  return destroy_work(submission);
}
