#pragma once

#include <memory>
#include <vector>

#include "codec/base/host_pool.hpp"
#include "codec/codec.hpp"
#include "codec/j2k/encode/coding.hpp"
#include "gst/common/debug.hpp"
#include "gst/memory/output_memory.hpp"

namespace cudaintra::gst {

/// What an element decodes or encodes on. As it stands, the CPU.
class Processor {
 public:
  /// The element is null while its class is being described.
  explicit Processor(GstElement* element) : log_(log_of(element)) {}
  virtual ~Processor() = default;

  /// Throws an Error that says why the processor cannot be used.
  virtual void open(int /*device_id*/) {
    LOG_AT(log_, info, "device: the CPU, which is all that this element uses");
  }
  virtual void close() {}
  virtual std::unique_ptr<Backend> make_backend(const Codec& codec, const Limits& limits) {
    return codec.make_cpu_backend(limits);
  }
  virtual std::unique_ptr<Backend> make_coder(const Limits& limits) {
    return j2k::make_cpu_coder(limits);
  }
  /// Nothing, if a picture is to be read through system memory.
  [[nodiscard]] virtual std::optional<DeviceAccess> access_to(GstBuffer* /*buffer*/) const {
    return std::nullopt;
  }
  /// A new pool for the coded frames of the last backend. Null if any memory serves that as well.
  virtual std::shared_ptr<HostPool> make_input_memory(const Limits& /*limits*/) { return nullptr; }
  /// Best first. Before `open`, all that it may offer.
  virtual std::vector<OutputMemory*> memories() { return {&system_memory()}; }

  virtual void set_context(GstContext* /*context*/, int /*device_id*/) {}
  virtual bool answer_context_query(GstQuery* /*query*/) { return false; }

 protected:
  Log log_;
};

/// Exists only in a build with CUDA.
std::unique_ptr<Processor> make_gpu_processor(GstElement* element);

/// Whether this build has it.
extern const bool kHasGpuProcessor;
std::unique_ptr<Processor> make_processor(bool on_gpu, GstElement* element);

}  // namespace cudaintra::gst
