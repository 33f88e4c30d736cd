#pragma once

#include "jobs/report.hpp"

namespace cudaintra::jobs {

/// A track's bit rate over time, with its limit and its findings, as an HTML figure whose size does
/// not grow with the film. The track must have sizes.
std::string plot_bit_rate(const Report::Findings& findings);

}  // namespace cudaintra::jobs
