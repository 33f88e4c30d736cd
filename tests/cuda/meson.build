# The real kernel source, compiled as C++ against a stand-in for the CUDA runtime.
emulated_kernels = []
foreach kernel : cuda_kernel_names
  emulated_kernels += configure_file(
    input: 'emulation/kernel.cpp.in',
    output: fs.stem(kernel) + '.cpp',
    configuration: {'KERNEL': 'cuda' / kernel},
  )
endforeach

emulation_include = include_directories('emulation')
cuda_emulated_lib = static_library('cudaemulated',
  cuda_host_sources,
  emulated_kernels,
  'emulation/fibers.cpp',
  'emulation/runtime.cpp',
  cpp_args: ['-fno-strict-aliasing', '-fcf-protection=none'],
  cpp_pch: standard_pch,
  include_directories: emulation_include,
  dependencies: codec_dep,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: 'unity=off',
)
cuda_emulated_dep = declare_dependency(
  link_with: cuda_emulated_lib,
  compile_args: '-DCUDAINTRA_HAVE_CUDA',
  dependencies: codec_dep,
)

cuda_backend_sources = files('cuda_backend.cpp', 'large_frames_test.cpp')

test('emulated-backend',
  executable('emulated_backend_test', cuda_backend_sources, 'resources_test.cpp',
    dependencies: [backend_tests_dep, cuda_emulated_dep], override_options: test_options),
  env: require_gpu, suite: 'sanitize', timeout: 1800)

kernel_check_sources = files(
  'kernels/bench.cpp',
  'kernels/blocks_test.cpp',
  'kernels/jxr_test.cpp',
  'kernels/main.cpp',
  'kernels/output_test.cpp',
  'kernels/wavelet_test.cpp',
)

test('emulated-kernels',
  executable('emulated_kernel_check', kernel_check_sources,
    include_directories: emulation_include,
    dependencies: [support_dep, cuda_emulated_dep],
    override_options: test_options),
  env: require_gpu, suite: 'sanitize', timeout: 600)

if have_cuda
  test('gpu-backend',
    executable('gpu_backend_test', cuda_backend_sources,
      dependencies: [backend_tests_dep, cuda_dep], override_options: test_options),
    suite: 'gpu', timeout: 900)
  test('gpu-kernels',
    executable('kernel_check', kernel_check_sources,
      dependencies: [support_dep, cuda_dep],
      override_options: test_options),
    suite: 'gpu', timeout: 600)
endif
