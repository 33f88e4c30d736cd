// Python's memory, as the library is given it.
#pragma once

#include <nanobind/ndarray.h>

#include "python/core/binding.hpp"

namespace cudaintra::python {

/// Holds objects' buffers, so that they can neither move nor go.
class Buffers {
 public:
  explicit Buffers(const nb::list& objects);
  ~Buffers() { release(); }
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;

  /// With nothing but their bytes.
  [[nodiscard]] std::vector<cudaintra_input> inputs() const;

 private:
  void release();

  std::vector<Py_buffer> views_;
};

/// A NumPy array, or what a DLPack capsule held.
struct Tensor {
  nb::ndarray<nb::ro> array;

  [[nodiscard]] void* data() const {
    return const_cast<void*>(array.data());
  }  // NOLINT(*-const-cast)
  /// Negative for host memory.
  [[nodiscard]] int device() const;
  [[nodiscard]] cudaintra_memory memory() const {
    return device() < 0 ? CUDAINTRA_MEMORY_HOST : CUDAINTRA_MEMORY_DEVICE;
  }
  /// Empty if the library has no such type.
  [[nodiscard]] std::optional<int> sample_type() const;
  [[nodiscard]] bool is_dense() const;
};

inline void* pointer_at(uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace cudaintra::python
