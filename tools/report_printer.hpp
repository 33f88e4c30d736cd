#pragma once

#include "jobs/report.hpp"
#include "tools/progress_bar.hpp"

namespace cudaintra::tool {

/// What `verify` finds, on standard output: as text while it runs, or as JSON at the end.
class ReportPrinter final : public jobs::Report {
 public:
  struct Style {
    bool is_json = false;
    /// A log's lines would run into it.
    bool has_progress_bar = true;
    bool is_strict = false;
  };

  ReportPrinter(Style style, size_t track_count)
      : Report(style.is_strict), style_(style), track_count_(track_count) {}

  void clear_progress() { progress_.clear(); }
  void finish(const std::string& processor);

 private:
  void on_progress() override;
  bool on_problem(const jobs::Problem& problem) override;

  Style style_;
  size_t track_count_;
  ProgressBar progress_;
};

}  // namespace cudaintra::tool
