#include "cuda/j2k/encode/frame.hpp"

namespace cudaintra::cuda {

CodingFrame::CodingFrame(std::unique_ptr<j2k::FrameCoding> own,
                         std::shared_ptr<BundleMemory> shared)
    : coding(std::move(own)),
      bundle(std::move(shared)),
      blocks_(bundle->upload.add(coding->list().blocks)),
      memory_(bundle->tail.add<uint8_t>(coding->list().bytes())) {}

CodingFrame::CodingFrame(const j2k::EncodeJob& job, std::shared_ptr<BundleMemory> shared,
                         const Context& context)
    : CodingFrame(std::make_unique<j2k::PictureEncoding>(*job.plan), std::move(shared)) {
  picture = &job;
  if (job.on_device) return;
  const std::vector<PlaneSize> sizes = job.plan->format().plane_sizes();
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto [row_bytes, rows] = sizes[i];
    const Plane& plane = job.planes[i];
    const Bytes whole(plane.data, plane.pitch * (rows - 1) + row_bytes);
    // What lies between the rows would be sent too.
    if (plane.pitch <= Upload::pitch_for(row_bytes) &&
        BundleMemory::goes_directly(context, whole)) {
      uploaded_.emplace_back(bundle->add_input(context, whole), plane.pitch);
    } else {
      uploaded_.emplace_back(BundleMemory::Input{bundle->upload.add_rows(plane, row_bytes, rows)},
                             Upload::pitch_for(row_bytes));
    }
  }
}

CodingFrame::CodingFrame(const j2k::TranscodeJob& job, j2k::Plan& plan,
                         std::shared_ptr<BundleMemory> shared, const Context& context)
    : CodingFrame(std::make_unique<j2k::Transcoding>(job, plan), std::move(shared)) {
  classic.emplace(plan, *bundle, context);
}

std::vector<Plane> CodingFrame::planes() const {
  if (picture->on_device) return picture->planes;
  std::vector<Plane> result;
  result.reserve(uploaded_.size());
  for (const auto& [input, pitch] : uploaded_) result.push_back({bundle->find(input), pitch});
  return result;
}

}  // namespace cudaintra::cuda
