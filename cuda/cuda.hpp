// The CUDA backends, as elements and tools see them. Needs no CUDA header.
#pragma once

#include <memory>
#include <string>

#include "codec/codec.hpp"

namespace cudaintra::cuda {

/// A CUDA context on a GPU that can run our kernels. Both factories throw an Error that says why
/// there is none: no driver, no such device, no kernels built for it, or a parent process that used
/// CUDA before it forked.
class Context {
 public:
  /// Retains the device's primary context.
  static std::shared_ptr<Context> primary(int device);
  /// Uses the caller's CUcontext, which `owner` keeps alive.
  static std::shared_ptr<Context> borrow(void* handle, std::shared_ptr<void> owner);

  [[nodiscard]] void* handle() const { return handle_; }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] unsigned multiprocessors() const { return multiprocessors_; }
  /// Whether the GPU shares the system's memory, as a Jetson's does.
  [[nodiscard]] bool is_integrated() const { return is_integrated_; }

 private:
  Context(void* handle, std::shared_ptr<void> owner);

  void* handle_;
  std::shared_ptr<void> owner_;
  int device_ = 0;
  std::string name_;
  unsigned multiprocessors_ = 0;
  bool is_integrated_ = false;
};

/// After a Context could not be made: whether there is a GPU all the same.
bool has_gpu();

/// Such as "GPU 0 (NVIDIA H100)".
inline std::string describe(const Context& context) {
  return concat("GPU ", context.device(), " (", context.name(), ")");
}

/// Host memory that the GPU can copy into. Null if there is no more.
std::shared_ptr<void> allocate_pinned(const std::shared_ptr<Context>& context, size_t bytes);

/// The same for memory that a child of `fork` does not inherit. The caller's thread clears the
/// pages, so that the driver need not do it while other threads wait.
std::shared_ptr<void> map_pinned(const std::shared_ptr<Context>& context, size_t bytes);

/// The codec's decoder on that GPU. Throws Error.
std::unique_ptr<Backend> make_backend(const Codec& codec, std::shared_ptr<Context> context,
                                      const Limits& limits);
/// The same for the encoder and the transcoder, which takes a j2k::CodingJob.
std::unique_ptr<Backend> make_coder(const std::shared_ptr<Context>& context, const Limits& limits);

}  // namespace cudaintra::cuda
