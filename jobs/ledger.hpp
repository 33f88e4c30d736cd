// The bookkeeping of a job: it takes the records in order, whoever made them.
#pragma once

#include "jobs/record.hpp"
#include "jobs/report_page.hpp"

namespace cudaintra::jobs {

/// Fills in the report, writes the list of checksums and the page, and compares with a list.
class VerifyLedger {
 public:
  /// Reports the inventory's own findings. Throws std::runtime_error if an output cannot be
  /// written.
  VerifyLedger(Inventory& inventory, Report& report);

  void add(Record record);
  /// With a resumption, the run was interrupted. Returns what the user should know of where the
  /// list of checksums went, or nothing.
  std::string close(const std::optional<Report::Resumption>& resumption);
  /// After that. The processor makes its pictures, and `checker` names what checked the frames.
  void write_page(Processor& processor, const std::string& checker);

 private:
  void add_checksum(Record& record);
  void conclude();
  void report(std::vector<Problem> problems);

  Inventory& inventory_;
  Report& report_;
  std::optional<FrameMd5File> checksums_;
  std::optional<ReportPage> page_;
  FrameNotes frame_notes_;
};

class TranscodeLedger {
 public:
  explicit TranscodeLedger(Report& report) : report_(report) {}

  void add(Record record);
  [[nodiscard]] bool has_passed() const { return report_.has_passed() && report_.frames() > 0; }
  /// One line, which starts with OK, FAILED or INCOMPLETE.
  [[nodiscard]] std::string verdict(bool is_checked, bool was_stopped) const;

 private:
  Report& report_;
  Totals totals_;
};

}  // namespace cudaintra::jobs
