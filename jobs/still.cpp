#include "jobs/still.hpp"

#include "codec/codecs.hpp"
#include "codec/plausibility.hpp"
#include "jobs/files.hpp"
#include "jobs/pgx.hpp"

namespace cudaintra::jobs {

Still::Still(const archive::Blob& file, Bytes frame, const DecodeOptions& options) {
  job_->file = file;
  job_->input = frame;
  job_->options = options;
  auto output = std::make_shared<OutputSpec>();
  output->image = inspect_for_decoding(codec(), job_->input, options).image;
  for (const Component& component : output->image.components) {
    auto& plane = job_->samples.emplace_back(size_t{component.width} * component.height);
    job_->destination.planes.push_back(
        {reinterpret_cast<uint8_t*>(plane.data()), component.width * sizeof(int32_t)});
  }
  job_->output = std::move(output);
}

const Codec& Still::codec() const {
  return codec_of(job_->input);
}

void Still::decode(Processor& processor) {
  const auto stream = processor.open_stream(codec()).frames;
  stream->push(job_);
  stream->pop();
  if (job_->error) throw Error(*job_->error);
}

void Still::write_components(std::string_view stem, const std::string& input) const {
  const std::vector<Component>& components = job_->output->image.components;
  for (size_t c = 0; c < components.size(); ++c) {
    const std::string path = concat(stem, '_', c, ".pgx");
    refuse_to_replace(input, path);
    write_file(path, encode_pgx(components[c], job_->samples[c]));
  }
}

void Still::write_raw_pixels(const std::string& path) const {
  write_file(path, codec().raw_pixels(*job_));
}

}  // namespace cudaintra::jobs
