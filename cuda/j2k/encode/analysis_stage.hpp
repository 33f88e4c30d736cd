#pragma once

#include <map>
#include <tuple>

#include "cuda/j2k/encode/frame.hpp"
#include "cuda/j2k/encode/kernels.hpp"

namespace cudaintra::cuda {

/// The forward wavelet of a batch's pictures, with a launch for each level and filter.
class AnalysisStage {
 public:
  void add(const CodingFrame& frame) {
    const j2k::EncoderPlan& plan = *frame.picture->plan;
    const std::vector<Plane> planes = frame.planes();
    for (unsigned index = 0; index < std::max(plan.levels(), 1U); ++index) {
      Group& group = groups_[{index, plan.is_reversible(), plan.levels() > 0}];
      for (size_t component = 0; component < plan.format().channels.size(); ++component)
        group.levels.push_back(plan.analysis(index, component, planes, frame.memory()));
    }
  }

  void add_records(Upload& records) {
    for (auto& [kind, group] : groups_) group.slot = records.add(group.levels);
  }

  void enqueue(uint8_t* records, unsigned multiprocessors, cudaStream_t stream) const {
    using j2k::AnalysisLevel;
    for (const auto& [kind, group] : groups_) {
      const auto [index, reversible, filters] = kind;
      launch_analysis(
          {group.slot.in(records), static_cast<uint32_t>(group.levels.size()),
           std::ranges::max(group.levels, {}, &AnalysisLevel::width).width,
           std::ranges::max(group.levels, {}, &AnalysisLevel::height).height, reversible, filters},
          multiprocessors, stream);
    }
  }

 private:
  struct Group {
    std::vector<j2k::AnalysisLevel> levels;
    Slot<j2k::AnalysisLevel> slot;
  };

  /// Finest first.
  std::map<std::tuple<unsigned, bool, bool>, Group> groups_;
};

}  // namespace cudaintra::cuda
