#include "python/core/memory.hpp"

#include <algorithm>
#include <array>

namespace cudaintra::python {
namespace {

/// DLPack's codes, in the order of cudaintra_sample_type.
constexpr std::array<nb::dlpack::dtype, 8> kTypes{
    {{1, 8, 1}, {0, 8, 1}, {1, 16, 1}, {0, 16, 1}, {1, 32, 1}, {0, 32, 1}, {2, 16, 1}, {2, 32, 1}}};

/// DLManagedTensor and DLManagedTensorVersioned, of DLPack 1.0.
struct Unversioned {
  static constexpr const char* kName = "dltensor";
  nb::dlpack::dltensor tensor;
  void* context = nullptr;
  void (*deleter)(Unversioned*) = nullptr;
};

struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";
  uint32_t major = 1, minor = 0;
  void* context = nullptr;
  void (*deleter)(Versioned*) = nullptr;
  uint64_t flags = 0;
  nb::dlpack::dltensor tensor;
};

template <typename Managed>
struct Export {
  Managed managed;
  nb::object owner;
  std::vector<int64_t> shape, strides;

  /// On any thread, and perhaps after Python has ended.
  static void drop(Managed* managed) {
    if (Py_IsInitialized() == 0 || !nb::is_alive()) return;
    const nb::gil_scoped_acquire held;
    delete static_cast<Export*>(managed->context);
  }

  /// A consumer renames the capsule, and calls the deleter itself.
  static void drop_unless_used(PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::kName) == 0) return;
    const nb::error_scope kept;
    drop(static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::kName)));
  }
};

template <typename Managed>
nb::object export_tensor(const nb::object& owner, uintptr_t address,
                         const std::vector<int64_t>& shape, size_t sample_type, int device) {
  auto made = std::make_unique<Export<Managed>>(
      Export<Managed>{{}, owner, shape, std::vector<int64_t>(shape.size(), 1)});
  for (size_t i = shape.size(); i-- > 1;) made->strides[i - 1] = made->strides[i] * shape[i];
  made->managed.tensor = {.data = pointer_at(address),
                          .device = {nb::device::cuda::value, device},
                          .ndim = static_cast<int32_t>(shape.size()),
                          .dtype = kTypes.at(sample_type),
                          .shape = made->shape.data(),
                          .strides = made->strides.data()};
  made->managed.deleter = Export<Managed>::drop;
  Managed& managed = made->managed;
  PyObject* capsule = PyCapsule_New(&managed, Managed::kName, Export<Managed>::drop_unless_used);
  if (capsule == nullptr) throw nb::python_error();
  managed.context = made.release();
  return nb::steal(capsule);
}

}  // namespace

Buffers::Buffers(const nb::list& objects) {
  views_.reserve(objects.size());
  for (const nb::handle object : objects) {
    if (PyObject_GetBuffer(object.ptr(), &views_.emplace_back(), PyBUF_SIMPLE) == 0) continue;
    views_.pop_back();
    release();
    throw nb::python_error();
  }
}

void Buffers::release() {
  for (Py_buffer& view : views_) PyBuffer_Release(&view);
}

std::vector<cudaintra_input> Buffers::inputs() const {
  std::vector inputs(views_.size(), sized<cudaintra_input>());
  for (size_t i = 0; i < views_.size(); ++i) {
    inputs[i].data = views_[i].buf;
    inputs[i].size = views_[i].len;
  }
  return inputs;
}

int Tensor::device() const {
  const int type = array.device_type();
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value)
    return array.device_id();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return -1;
  throw nb::value_error("the tensor is neither in host memory nor on a CUDA device");
}

std::optional<int> Tensor::sample_type() const {
  const auto* found = std::ranges::find(kTypes, array.dtype());
  return found != kTypes.end() ? std::optional<int>(found - kTypes.begin()) : std::nullopt;
}

bool Tensor::is_dense() const {
  int64_t stride = 1;
  for (size_t i = array.ndim(); i-- > 0; stride *= array.shape_ptr()[i]) {
    if (array.shape(i) > 1 && array.stride(i) != stride) return false;
  }
  return true;
}

void bind_memory(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def(nb::init<nb::ndarray<nb::ro>>(), nb::arg().noconvert())
      .def_prop_ro("device", &Tensor::device)
      .def_prop_ro("sample_type", &Tensor::sample_type)
      .def_prop_ro("is_dense", &Tensor::is_dense)
      .def_prop_ro("address",
                   [](const Tensor& tensor) { return reinterpret_cast<uintptr_t>(tensor.data()); })
      .def_prop_ro("shape", [](const Tensor& tensor) {
        return std::vector(tensor.array.shape_ptr(),
                           tensor.array.shape_ptr() + tensor.array.ndim());
      });
  module.def("export_unversioned", export_tensor<Unversioned>);
  module.def("export_versioned", export_tensor<Versioned>);
}

}  // namespace cudaintra::python
