// The command's jobs, for a cluster. Each worker makes a job and runs parts of it. The driver makes
// the same job, divides it, and merges the parts' records.
#include "jobs/division.hpp"
#include "jobs/ledger.hpp"
#include "jobs/transcoder.hpp"
#include "jobs/verifier.hpp"
#include "python/core/binding.hpp"

namespace cudaintra::python {
namespace {

using ShareFields = std::tuple<size_t, uint64_t, uint64_t>;

std::vector<jobs::Share> shares_of(const std::vector<ShareFields>& fields) {
  std::vector<jobs::Share> shares;
  shares.reserve(fields.size());
  for (const auto& [subject, first, last] : fields) shares.push_back({subject, {first, last}});
  return shares;
}

bool flag(nb::handle options, const char* name) {
  return nb::cast<bool>(options.attr(name));
}

archive::FrameRange range_of(nb::handle options) {
  const auto [first, last] = nb::cast<std::pair<uint64_t, uint64_t>>(options.attr("frames"));
  return {first, last};
}

/// Keeps the lines that the command would print as it goes.
class LineReport final : public jobs::Report {
 public:
  LineReport(bool is_strict, bool is_json) : Report(is_strict), is_json_(is_json) {}

  [[nodiscard]] bool is_json() const { return is_json_; }
  std::string take_lines() { return std::exchange(lines_, {}); }

 private:
  bool on_problem(const jobs::Problem& problem) override {
    if (!is_json_) lines_ += line_of(problem) + '\n';
    return is_json_;
  }

  bool is_json_;
  std::string lines_;
};

class Job {
 public:
  Job(nb::handle options, const std::string& backend)
      : processor_(backend == "cpu"    ? jobs::Processor::Choice::cpu
                   : backend == "cuda" ? jobs::Processor::Choice::gpu
                                       : jobs::Processor::Choice::gpu_if_usable,
                   0, flag(options, "verbose") ? jobs::log_to_stderr() : Log{}),
        report_(flag(options, "strict"), flag(options, "json")) {}
  virtual ~Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  [[nodiscard]] std::string identity() const { return subjects_->identity(); }
  [[nodiscard]] std::string fingerprint(const std::vector<ShareFields>& shares) const {
    return subjects_->fingerprint(shares_of(shares));
  }

  /// For a worker. Returns the records, and the processor's name.
  nb::tuple run(const std::vector<ShareFields>& shares) {
    const std::vector<uint8_t> packed = without_gil([&] {
      std::vector<jobs::Record> records;
      run_shares(shares_of(shares),
                 [&](jobs::Record record) { records.push_back(std::move(record)); });
      return jobs::pack(records);
    });
    return nb::make_tuple(nb::bytes(packed.data(), packed.size()), processor_.name());
  }

  /// The rest is for the driver, in this order. Opens the tracks and the outputs, and counts
  /// frames.
  uint64_t start() {
    sink_ = open_ledger();
    return division_.emplace(*subjects_).frames();
  }

  [[nodiscard]] std::vector<std::pair<std::vector<ShareFields>, uint64_t>> parts(
      uint64_t frames) const {
    std::vector<std::pair<std::vector<ShareFields>, uint64_t>> found;
    for (const jobs::Division::Part& part : division_->parts(frames)) {
      auto& shares = found.emplace_back(std::vector<ShareFields>(), part.frames).first;
      for (const auto& [subject, range] : part.shares)
        shares.emplace_back(subject, range.first, range.last);
    }
    return found;
  }

  /// Returns the lines to print.
  nb::str merge(const nb::bytes& packed) {
    const Bytes bytes(static_cast<const uint8_t*>(packed.data()), packed.size());
    without_gil([&] { division_->merge(jobs::unpack(bytes), sink_); });
    return text_of(report_.take_lines());
  }

  /// Returns whether it has passed, and the rest for standard output and for standard error.
  nb::tuple close(bool was_stopped, const std::string& processor) {
    const auto [has_passed, output, remark] =
        without_gil([&] { return close_ledger(was_stopped, processor); });
    return nb::make_tuple(has_passed, text_of(report_.take_lines() + output), text_of(remark));
  }

 protected:
  using Ending = std::tuple<bool, std::string, std::string>;

  virtual void run_shares(std::span<const jobs::Share> shares, const jobs::RecordSink& sink) = 0;
  virtual jobs::RecordSink open_ledger() = 0;
  virtual Ending close_ledger(bool was_stopped, const std::string& processor) = 0;

  jobs::Processor processor_;
  LineReport report_;
  std::optional<jobs::Subjects> subjects_;
  /// A worker is stopped by ending its process.
  const std::atomic<bool> never_ = false;

 private:
  std::optional<jobs::Division> division_;
  jobs::RecordSink sink_;
};

class VerifyJob final : public Job {
 public:
  VerifyJob(nb::handle options, const std::string& backend)
      : Job(options, backend), inventory_(options_of(options)) {
    subjects_.emplace(inventory_);
  }

 private:
  static jobs::VerifyOptions options_of(nb::handle options) {
    jobs::VerifyOptions found{.paths = {},
                              .access = access_of(options),
                              .range = range_of(options),
                              .max_pixels = nb::cast<uint64_t>(options.attr("max_pixels")),
                              .against = path_of(options.attr("against")),
                              .framemd5 = path_of(options.attr("framemd5")),
                              .page = path_of(options.attr("report"))};
    for (const nb::handle path : options.attr("paths")) found.paths.push_back(path_of(path));
    if (const auto profile = nb::cast<std::string>(options.attr("profile")); !profile.empty())
      found.delivery = profile == "dci" ? j2k::Delivery::dci : j2k::Delivery::imf;
    return found;
  }

  void run_shares(std::span<const jobs::Share> shares, const jobs::RecordSink& sink) override {
    if (!verifier_) verifier_.emplace(processor_, inventory_, never_);
    verifier_->run(shares, sink);
  }

  jobs::RecordSink open_ledger() override {
    return std::bind_front(&jobs::VerifyLedger::add, &ledger_.emplace(inventory_, report_));
  }

  Ending close_ledger(bool was_stopped, const std::string& processor) override {
    const std::string remark =
        ledger_->close(was_stopped ? std::optional(jobs::Report::Resumption{}) : std::nullopt);
    ledger_->write_page(processor_, processor);
    return {report_.has_passed(),
            report_.is_json() ? report_.to_json(processor) : report_.summary(processor), remark};
  }

  jobs::Inventory inventory_;
  std::optional<jobs::Verifier> verifier_;
  std::optional<jobs::VerifyLedger> ledger_;
};

class TranscodeJob final : public Job {
 public:
  TranscodeJob(nb::handle options, const std::string& backend)
      : Job(options, backend),
        checks_(!flag(options, "no_check")),
        transcoder_(processor_,
                    {path_of(options.attr("paths")[0]), path_of(options.attr("paths")[1]),
                     access_of(options), range_of(options), checks_,
                     nb::cast<uint64_t>(options.attr("max_pixels"))}) {
    subjects_.emplace(transcoder_.tracks(), range_of(options));
  }

 private:
  void run_shares(std::span<const jobs::Share> shares, const jobs::RecordSink& sink) override {
    transcoder_.run(shares, sink, never_);
  }

  jobs::RecordSink open_ledger() override {
    return std::bind_front(&jobs::TranscodeLedger::add, &ledger_);
  }

  Ending close_ledger(bool was_stopped, const std::string& /*processor*/) override {
    return {ledger_.has_passed(), ledger_.verdict(checks_, was_stopped) + '\n', ""};
  }

  bool checks_;
  jobs::Transcoder transcoder_;
  jobs::TranscodeLedger ledger_{report_};
};

}  // namespace

void bind_jobs(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Job>(module, "Job")
      .def("identity", &Job::identity, Unlocked())
      .def("fingerprint", &Job::fingerprint, Unlocked())
      .def("run", &Job::run)
      .def("start", &Job::start, Unlocked())
      .def("parts", &Job::parts)
      .def("merge", &Job::merge)
      .def("close", &Job::close);
  nb::class_<VerifyJob, Job>(module, "VerifyJob").def(nb::init<nb::handle, const std::string&>());
  nb::class_<TranscodeJob, Job>(module, "TranscodeJob")
      .def(nb::init<nb::handle, const std::string&>());
}

}  // namespace cudaintra::python
