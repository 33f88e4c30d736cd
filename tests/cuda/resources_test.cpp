// What the CUDA backend asks of the device, which only the emulated one can tell.
#include "cuda/runtime/resources.hpp"
#include "cuda/cuda.hpp"
#include "cuda/j2k/block_launch.hpp"
#include "tests/codec/backend_test.hpp"
#include "tests/cuda/emulation/device.hpp"
#include "tests/support/openjpeg.hpp"

namespace cudaintra::test {
namespace {

using emulation::device;

class EmulatedDevice : public BackendTest {
 protected:
  void restart(const Limits& limits) {
    stream_.reset();
    stream_ = std::make_unique<OrderedStream>(make_backend(limits), limits);
  }

  void decode_copies(size_t count) {
    std::vector<std::shared_ptr<TestJob>> jobs(count);
    for (auto& job : jobs) job = TestJob::make(file_, {}, "");
    decode_all(jobs);
    for (const auto& job : jobs) ASSERT_TRUE(samples_match(job->picture()[0], source_[0]));
  }

  struct Copies {
    std::vector<std::shared_ptr<TestJob>> jobs;
    std::vector<Job*> batch;
  };

  Copies prepare_copies(Backend& backend, size_t count) const {
    Copies copies;
    for (size_t i = 0; i < count; ++i) {
      copies.batch.push_back(copies.jobs.emplace_back(TestJob::make(file_, {}, "")).get());
      backend.prepare(*copies.batch.back());
    }
    return copies;
  }

  const Picture source_ = make_picture({.width = 96, .height = 64}, 1);
  const Data file_ = opj_encode(source_, "-n 3 -b 16,16");
};

TEST(IntegratedGpu, ThePageCacheDoesNotShrinkTheBudget) {
  device().free_bytes = 2 << 20;
  EXPECT_EQ(cuda::device_budget(*cuda::Context::primary(0), {}), 1U << 20);
  device().is_integrated = true;
  EXPECT_GT(cuda::device_budget(*cuda::Context::primary(0), {}), 16U << 20);
  device().is_integrated = false;
  device().free_bytes = emulation::Device::kTotalBytes;
}

TEST(BlockLaunch, HasNoMoreWarpsThanAreResident) {
  const auto context = cuda::Context::primary(0);
  const cuda::ContextGuard guard(*context);
  for (const auto& [groups, warps] : {std::pair{2, 8U}, {3, 12U}, {6, 20U}}) {
    device().resident_groups = groups;
    EXPECT_EQ(cuda::size_launch({100000, 64}, 0, cuda::ht_occupancy(*context), UINT32_MAX).warps,
              warps * context->multiprocessors());
  }
  device().resident_groups = emulation::Device::kResidentGroups;
}

TEST(BlockLaunch, ABudgetChangesOnlyTheLaunchesThatPassIt) {
  constexpr cuda::Occupancy kOccupancy{.multiprocessors = 132, .groups = 6};
  constexpr size_t kSlotBytes = 2048, kSlots = 20480, kBudget = kSlots * kSlotBytes;
  for (uint32_t blocks = 1; blocks < 4 * kSlots; blocks += 97) {
    const auto roomy = cuda::size_launch({blocks, kSlotBytes}, 0, kOccupancy, UINT32_MAX);
    const auto tight = cuda::size_launch({blocks, kSlotBytes}, 0, kOccupancy, kBudget);
    ASSERT_TRUE(tight.is_consistent()) << blocks;
    ASSERT_LE(tight.scratch_bytes(), kBudget) << blocks;
    // Every block that has room starts at once.
    ASSERT_GE(tight.warps * tight.blocks_per_warp, std::min<size_t>(blocks, kSlots)) << blocks;
    if (roomy.scratch_bytes() > kBudget) continue;
    ASSERT_EQ(tight.blocks_per_warp, roomy.blocks_per_warp) << blocks;
    ASSERT_EQ(tight.warps, roomy.warps) << blocks;
  }
}

TEST_F(EmulatedDevice, NothingIsAllocatedInSteadyState) {
  restart({.frames_in_flight = 1});
  decode_copies(1);
  const uint64_t allocations = device().allocations;
  decode_copies(20);
  EXPECT_EQ(device().allocations, allocations);
}

TEST_F(EmulatedDevice, AFrameThatNeedsNoPixelsGetsTheSameVerdict) {
  const Data guarded = opj_encode(source_, "-n 3 -b 16,16 -M 32");
  unsigned damaged = 0;
  for (size_t at = 150; at < guarded.size(); at += guarded.size() / 12) {
    Data file = guarded;
    file[at] ^= 0x10;
    const auto whole = TestJob::make(file), checked = TestJob::make(file);
    checked->needs_pixels = false;
    checked->destination = {};
    decode_all({checked, whole});
    EXPECT_EQ(checked->damage, whole->damage) << at;
    EXPECT_EQ(checked->error.has_value(), whole->error.has_value()) << at;
    damaged += checked->damage.empty() ? 0 : 1;
  }
  EXPECT_GT(damaged, 3U);
}

TEST_F(EmulatedDevice, ALatePeakAllocatesNoScratch) {
  constexpr uint64_t kRecords = 64 << 10;
  TaskGroup workers(1);
  const auto backend = make_backend({});
  const Capacity capacity = backend->capacity();
  std::vector<std::unique_ptr<Runner>> runners(capacity.runners);
  for (auto& runner : runners) runner = backend->open_runner(workers);
  const Copies first = prepare_copies(*backend, 3);
  runners[0]->submit(first.batch);
  runners[0]->finish(first.batch);

  const Copies peak = prepare_copies(*backend, capacity.batch_frames);
  const uint64_t held = device().device_bytes;
  for (const auto& runner : runners) runner->submit(peak.batch);
  for (const auto& runner : runners) runner->finish(peak.batch);
  EXPECT_LE(device().device_bytes - held, runners.size() * kRecords);
  for (const auto& job : peak.jobs) EXPECT_TRUE(samples_match(job->picture()[0], source_[0]));
}

TEST_F(EmulatedDevice, ASmallBudgetKeepsNoOutgrownScratch) {
  constexpr uint64_t kBudget = 8 << 20, kRecords = 64 << 10;
  TaskGroup workers(1);
  const auto backend = make_backend({.device_bytes = kBudget});
  const auto runner = backend->open_runner(workers);
  const Copies copies = prepare_copies(*backend, 2);
  const auto held_after = [&](size_t frames) {
    const Jobs batch = std::span(copies.batch).first(frames);
    runner->submit(batch);
    runner->finish(batch);
    return device().device_bytes.load();
  };
  const uint64_t held = held_after(1);
  EXPECT_LE(held_after(2) - held, kRecords);
}

TEST_F(EmulatedDevice, ABatchNeedsNoRoomForLargerOnes) {
  TaskGroup workers(1);
  const auto backend = make_backend({});
  const auto runner = backend->open_runner(workers);
  const Copies copies = prepare_copies(*backend, 3);
  device().capacity = device().device_bytes + (512 << 10);
  EXPECT_NO_THROW(runner->submit(copies.batch));
  device().capacity = UINT64_MAX;
  runner->finish(copies.batch);
  for (const auto& job : copies.jobs) EXPECT_TRUE(samples_match(job->picture()[0], source_[0]));
}

TEST_F(EmulatedDevice, MemoryStaysWithinTheBudgetAndIsAllGivenBack) {
  constexpr uint64_t kBudget = 4 << 20;
  restart({.device_bytes = kBudget});
  device().peak_device_bytes = 0;
  decode_copies(150);
  EXPECT_GT(device().peak_device_bytes, kBudget / 2);
  EXPECT_LE(device().peak_device_bytes, kBudget);
  stream_.reset();
  EXPECT_EQ(device().device_bytes, 0U);
}

TEST_F(EmulatedDevice, AFrameIsChargedWhatTheOneBeforeItTook) {
  const Picture picture = make_picture({.width = 256, .height = 256}, 1);
  // The estimate of the plan's arrays is too low for the first, and too high for the last.
  for (const char* options : {"-n 3 -b 4,4", "-n 3 -b 16,16", "-n 3 -b 64,64"}) {
    const Data file = opj_encode(picture, options);
    const auto backend = make_backend({});
    const auto job = TestJob::make(file);
    job->needs_pixels = false;
    const uint64_t before = device().device_bytes;
    backend->prepare(*job);
    EXPECT_EQ(backend->footprint(*job).device_bytes, device().device_bytes - before) << options;
  }
}

TEST_F(EmulatedDevice, FramesGetWhatTheScratchCannotTake) {
  constexpr uint64_t kMiB = 1 << 20;
  // Four runners' 56 MiB, which is one of the pool's sizes, and the records.
  EXPECT_EQ(make_backend({.device_bytes = 2048 * kMiB})->capacity().memory.device_bytes,
            (2048 - 4 * 56 - 2) * kMiB);
}

TEST_F(EmulatedDevice, EachFailedCallIsADeviceError) {
  for (uint64_t call = 1;; ++call) {
    restart({.frames_in_flight = 1});
    const auto job = TestJob::make(file_, {}, "RGBA");
    device().failing_call = device().calls + call;
    decode_all({job});
    const bool has_failed = device().calls >= device().failing_call.exchange(0);
    ASSERT_EQ(job->error.has_value(), has_failed) << "call " << call;
    if (!has_failed) break;
    EXPECT_EQ(job->error->fault(), Fault::device);
  }
}

}  // namespace
}  // namespace cudaintra::test
