#pragma once

#include "jobs/inventory.hpp"
#include "jobs/processor.hpp"

namespace cudaintra::jobs {

/// A report as one HTML page that needs no other file and runs no script.
class ReportPage {
 public:
  /// Throws std::runtime_error if the path cannot be written, or holds anything but such a page.
  explicit ReportPage(const std::string& path);

  /// The report must have kept everything. Decodes a few frames again, small.
  void write(const Report& report, const Inventory& inventory, Processor& processor,
             const std::string& checker);

 private:
  OutputFile file_;
};

}  // namespace cudaintra::jobs
