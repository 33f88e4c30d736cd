#include "jobs/ledger.hpp"

#include <iomanip>

namespace cudaintra::jobs {

VerifyLedger::VerifyLedger(Inventory& inventory, Report& report)
    : inventory_(inventory), report_(report) {
  if (!inventory.framemd5.empty())
    checksums_.emplace(inventory.framemd5, inventory.tracks.size() > 1);
  if (!inventory.page.empty()) {
    page_.emplace(inventory.page);
    report.keep_everything();
  }
  for (const Inventory::Audit& audit : inventory.audits)
    add({.new_track = audit.subject, .problems = audit.problems});
}

void VerifyLedger::report(std::vector<Problem> problems) {
  for (Problem& problem : problems) report_.add(std::move(problem));
}

void VerifyLedger::add(Record record) {
  std::optional<FrameList>& list = inventory_.frame_list;
  if (record.new_track) {
    report_.start_track(*record.new_track);
    if (checksums_) checksums_->start_track(*record.new_track);
    if (list) list->start_track(*record.new_track, inventory_.range);
  }
  if (record.frames) report_.count(*record.frames);
  if (record.checksum) add_checksum(record);
  if (record.traits && record.problems.empty()) {
    report(frame_notes_.add(record.frames->first, record.label, *record.traits));
    if (!record.traits->conforms()) report_.count_bad(*record.frames);
  }
  if (record.traits) report_.measure(record.frames->first, record.bytes, record.traits->most_bytes);
  if (record.ends_track) report(frame_notes_.finish());
  if (record.ends_track && list) report(list->finish_track());
  report(std::move(record.problems));
  report_.count_checksums(record.checksums);
  report_.count_undecoded(record.undecoded_frames);
}

void VerifyLedger::add_checksum(Record& record) {
  const FrameTraits& traits = *record.traits;
  if (checksums_) checksums_->add(record.position, traits.width, traits.height, *record.checksum);
  if (!inventory_.frame_list) return;
  std::vector<Problem> problems =
      inventory_.frame_list->compare(record.position, record.checksum->md5, traits.is_lossy);
  for (Problem& problem : problems) {
    if (problem.kind == Problem::Kind::mismatched && problem.frames) problem.label = record.label;
  }
  report(std::move(problems));
  record.checksums = 1;
}

void VerifyLedger::conclude() {
  if (const auto& list = inventory_.frame_list; list && !list->finish().empty()) {
    report_.start_track({list->path(), "list"});
    report(list->finish());
  }
  if (report_.frames() == 0 && inventory_.range.first > 0 && report_.problem_count() == 0 &&
      !report_.tracks().empty())
    report({{Problem::Kind::missing, std::nullopt, "",
             concat("--frames starts at ", inventory_.range.first, ", which is past the end")}});
  if (report_.checksums() == 0 && report_.frames() > 0)
    report_.add_note(
        "nothing holds a checksum for these frames, so a change that still decodes would not show");
}

std::string VerifyLedger::close(const std::optional<Report::Resumption>& resumption) {
  for (const std::string& note : inventory_.notes) report_.add_note(note);
  if (resumption) {
    report(frame_notes_.finish());
    report_.interrupt(*resumption);
  } else {
    conclude();
  }
  if (!checksums_) return "";
  if (resumption) checksums_->mark_incomplete();
  const std::string place = checksums_->close(report_.problem_count() == 0 && !resumption);
  if (place.empty() || place == inventory_.framemd5) return "";
  return printable(
      concat(inventory_.framemd5, " is kept as it was, and this run's checksums are in ", place));
}

void VerifyLedger::write_page(Processor& processor, const std::string& checker) {
  if (page_) page_->write(report_, inventory_, processor, checker);
}

void TranscodeLedger::add(Record record) {
  if (record.new_track) report_.start_track(*record.new_track);
  if (record.frames) report_.count(*record.frames);
  for (Problem& problem : record.problems) report_.add(std::move(problem));
  totals_.add(record.recoded);
}

std::string TranscodeLedger::verdict(bool is_checked, bool was_stopped) const {
  std::string text = has_passed() ? "OK: " : "FAILED: ";
  if (was_stopped) text = "INCOMPLETE: ";
  text += counted(totals_.written, "file") + (is_checked ? " written and checked" : " written");
  if (totals_.found > 0) text += concat(", ", totals_.found, " done before");
  if (totals_.bytes_before > 0)
    text += concat("; ", totals_.bytes_before, " bytes became ", totals_.bytes_after, " (",
                   std::showpos, std::fixed, std::setprecision(1),
                   100.0 * totals_.bytes_after / totals_.bytes_before - 100, "%)");
  if (report_.problem_count() > 0) text += "; " + counted(report_.problem_count(), "problem");
  return was_stopped ? text + "; the same command resumes it" : text;
}

}  // namespace cudaintra::jobs
