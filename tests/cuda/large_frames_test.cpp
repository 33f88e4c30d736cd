// The CUDA backend plans frames of many megabytes in ways of their own.
#include <algorithm>

#include "codec/engine/task_group.hpp"
#include "cuda/cuda.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/codec/j2k/recipe.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

/// The parameter is whether the frames lie in pinned memory.
class LargeFrames : public BackendTest, public testing::WithParamInterface<bool> {
 protected:
  /// In a box, so that the codestream is not the whole frame. Comments stand in for coded data,
  /// which would be slow.
  [[nodiscard]] Data large_frame() const {
    Data comment{0xFF, 0x64, 0xFF, 0xFF, 0, 0};
    comment.resize(2 + 0xFFFF, 'x');
    Data frame{0, 0, 0, 0, 'j', 'p', '2', 'c'};
    const auto tile = small_.end() - static_cast<ptrdiff_t>(tile_bytes());
    frame.insert(frame.end(), small_.begin(), tile);
    while (frame.size() < 9 << 20) frame.insert(frame.end(), comment.begin(), comment.end());
    frame.insert(frame.end(), tile, small_.end());
    return frame;
  }

  /// From its SOT to the end of the frame.
  [[nodiscard]] size_t tile_bytes() const {
    return small_.end() - std::ranges::search(small_, Data{0xFF, 0x90, 0, 10}).begin();
  }

  std::shared_ptr<TestJob> make_job(const Data& frame, const DecodeOptions& options = {}) {
    auto job = TestJob::make(frame, options);
    if (!GetParam()) return job;
    pinned_.push_back(cuda::allocate_pinned(cuda::Context::primary(0), frame.size()));
    auto* copy = static_cast<uint8_t*>(pinned_.back().get());
    job->input = {copy, std::ranges::copy(frame, copy).out};
    return job;
  }

  const Picture source_ =
      make_picture({.width = 128, .height = 96, .components = 1, .type = {16, false}}, 5);
  const Data small_ = opj_encode(source_, "-n 3");
  std::vector<std::shared_ptr<void>> pinned_;
};

TEST_P(LargeFrames, AreExactAndFailAlone) {
  constexpr size_t kTileHeaderBytes = 14;
  const Data whole = large_frame();
  Data cut = whole;
  cut.resize(whole.size() - tile_bytes() + kTileHeaderBytes);
  const std::vector jobs{make_job(whole), make_job(cut), make_job(whole),
                         make_job(whole, {.reduce = 2})};
  decode_all(jobs);
  EXPECT_TRUE(matches_peer(jobs[0]->picture(), source_, true));
  EXPECT_EQ(jobs[0]->damage, "");
  EXPECT_TRUE(jobs[1]->error && jobs[1]->error->fault() == Fault::damaged);
  EXPECT_TRUE(matches_peer(jobs[2]->picture(), source_, true));
  EXPECT_TRUE(matches_peer(jobs[3]->picture(), opj_decode(small_, "-r 2"), true));
}

TEST_P(LargeFrames, AZeroedSectorIsKnownBeforeTheFrameCanLeave) {
  Data frame = large_frame();
  std::fill(frame.end() - 6000, frame.end() - 1000, 0);
  const auto job = make_job(frame);
  const auto backend = make_backend({});
  TaskGroup workers(1);
  const auto runner = backend->open_runner(workers);
  const std::array<Job*, 1> batch{job.get()};
  backend->prepare(*job);
  runner->submit(batch);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "of its coded data are zeros", job->damage);
  runner->finish(batch);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "of its coded data are zeros", job->damage);
}

INSTANTIATE_TEST_SUITE_P(Input, LargeFrames, testing::Bool(),
                         [](const auto& test) { return test.param ? "pinned" : "pageable"; });

}  // namespace
}  // namespace cudaintra::test
