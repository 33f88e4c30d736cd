#pragma once

#include "api/cudaintra.h"
#include "codec/engine/backend.hpp"

namespace cudaintra::api {

/// The caller broke the interface's rules.
class InvalidArgument : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Parts>
void require(bool condition, const Parts&... otherwise) {
  if (!condition) throw InvalidArgument(concat(otherwise...));
}

/// C lets an enumeration hold any number, which C++ may not even read as one.
template <typename Enum>
void require_known(const Enum& value, Enum last, const char* name) {
  const auto number = __builtin_bit_cast(uint32_t, value);
  require(number <= static_cast<uint32_t>(last), number, " is not a known ", name);
}

inline cudaintra_status status_of(const Error& error) {
  switch (error.fault()) {
    case Fault::damaged:
      return CUDAINTRA_DAMAGED;
    case Fault::unsupported:
      return CUDAINTRA_UNSUPPORTED;
    case Fault::over_limit:
      return CUDAINTRA_OVER_LIMIT;
    case Fault::device:
      break;
  }
  return CUDAINTRA_DEVICE_ERROR;
}

inline cudaintra_status status_of(const Job& job) {
  if (!job.error) return CUDAINTRA_OK;
  if (job.is_quarantined) return CUDAINTRA_COMPLETION_UNCERTAIN;
  return job.lacked_memory ? CUDAINTRA_OUT_OF_MEMORY : status_of(*job.error);
}

/// What a failed job makes of the whole call. Graver statuses are larger.
inline cudaintra_status verdict_on(const Job* job) {
  return job->error->fault() == Fault::device ? status_of(*job) : CUDAINTRA_SOME_FAILED;
}

struct Outcome {
  cudaintra_status status = CUDAINTRA_OK;
  std::string message{};
};

}  // namespace cudaintra::api
