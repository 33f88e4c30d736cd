#pragma once

#include "cuda/runtime/pool.hpp"

namespace cudaintra {
struct ColorTables;
}

namespace cudaintra::cuda {

/// What a backend's frames and lanes share.
struct Resources {
  Resources(std::shared_ptr<Context> shared_context, const Limits& limits);

  [[nodiscard]] const ColorTables* color_tables() const {
    return reinterpret_cast<const ColorTables*>(tables.get());
  }

  std::shared_ptr<Context> context;
  Footprint budget;
  std::shared_ptr<Pool> device, pinned;
  Pool::Block tables;
};

}  // namespace cudaintra::cuda
