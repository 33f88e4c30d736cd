#pragma once

#include <memory>
#include <string>

#include "tools/codecs.hpp"
#include "tools/command.hpp"

namespace cudaintra::tool {

/// Where to decode, by the options `--backend` and `--device`.
class Processor {
 public:
  /// Throws UsageError.
  explicit Processor(const Arguments& arguments);

  /// Throws if a GPU was asked for and cannot be used.
  std::unique_ptr<Backend> make_backend(const Codec& codec);
  /// The GPU's name, or "CPU". Settled by the first backend.
  [[nodiscard]] std::string name() const;

 private:
  void open_gpu();

  bool may_use_gpu_, needs_gpu_;
  int device_;
  std::shared_ptr<cuda::Context> context_;
};

}  // namespace cudaintra::tool
