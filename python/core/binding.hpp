// What the parts of the extension module share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <thread>

#include "api/cudaintra.h"
#include "archive/track.hpp"

namespace cudaintra::python {

namespace nb = nanobind;

/// Each adds its classes to the module.
void bind_memory(nb::module_& module);
void bind_decoding(nb::module_& module);
void bind_encoding(nb::module_& module);
void bind_films(nb::module_& module);
void bind_jobs(nb::module_& module);

/// A call of the C library failed.
class Refusal : public std::runtime_error {
 public:
  explicit Refusal(cudaintra_status status)
      : std::runtime_error(cudaintra_last_error()), status_(status) {}
  [[nodiscard]] cudaintra_status status() const { return status_; }

 private:
  cudaintra_status status_;
};

/// An image's own error is no failure of the call.
inline void check(cudaintra_status status) {
  if (status > CUDAINTRA_SOME_FAILED) throw Refusal(status);
}

template <typename Struct>
Struct sized() {
  Struct value{};
  value.struct_size = sizeof(Struct);
  return value;
}

template <typename Call>
auto without_gil(const Call& call) {
  const nb::gil_scoped_release released;
  return call();
}

/// Messages hold file names, which may be in any encoding.
inline nb::str text_of(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

/// From a path of any kind.
inline std::string path_of(nb::handle path) {
  PyObject* converted = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&converted)) == 0)
    throw nb::python_error();
  return nb::steal<nb::bytes>(converted).c_str();
}

/// From `options`, which has the names of the command's.
archive::Access access_of(nb::handle options);

/// Waits without the GIL, and lets Python handle its signals meanwhile. A lone image cannot be
/// stopped anyway, and is quickest if this thread works on it.
template <typename Work>
void await(Work* work, size_t images, cudaintra_status (*poll)(Work*),
           cudaintra_status (*wait)(Work*)) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  const auto finishes_soon = [&] {
    for (const auto end = Clock::now() + 50ms; poll(work) == CUDAINTRA_PENDING;) {
      if (Clock::now() > end) return false;
      // So the wait overshoots by a small share of its length.
      std::this_thread::sleep_for(std::min<Clock::duration>((Clock::now() - start) / 32, 5ms));
    }
    return true;
  };
  while (images > 1 && !without_gil(finishes_soon)) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
  check(without_gil([&] { return wait(work); }));
}

/// A decoder or an encoder.
template <typename Handle, auto kCreate, auto kDestroy, auto kCounter>
class Engine {
 public:
  /// A negative device is the CPU.
  Engine(int device, uint32_t threads, uint64_t device_bytes, uint64_t host_bytes) {
    auto options = sized<cudaintra_decoder_options>();
    options.backend = device < 0 ? CUDAINTRA_BACKEND_CPU : CUDAINTRA_BACKEND_CUDA;
    options.device = std::max(device, 0);
    options.max_threads = threads;
    options.max_device_bytes = device_bytes;
    options.max_host_bytes = host_bytes;
    check(without_gil([&] { return kCreate(&options, &handle_); }));
  }
  ~Engine() {
    without_gil([this] { kDestroy(handle_); });
  }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  [[nodiscard]] Handle* get() const { return handle_; }

  [[nodiscard]] nb::dict counters() const {
    nb::dict values;
    for (size_t i = 0; const char* name = cudaintra_counter_name(i); ++i) {
      uint64_t value = 0;
      check(kCounter(handle_, name, &value));
      values[name] = value;
    }
    return values;
  }

  static nb::class_<Engine> bind(nb::module_& module, const char* name) {
    return nb::class_<Engine>(module, name)
        .def(nb::init<int, uint32_t, uint64_t, uint64_t>())
        .def("counters", &Engine::counters);
  }

 private:
  Handle* handle_ = nullptr;
};

}  // namespace cudaintra::python
