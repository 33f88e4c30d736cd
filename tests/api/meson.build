api_tests_dep = declare_dependency(
  link_whole: static_library('api_tests', 'api_test.cpp', 'encoder_test.cpp', 'host_test.cpp', 'library.cpp',
    'shaping_test.cpp',
    dependencies: support_dep, override_options: test_options),
  link_with: api_core,
  dependencies: thread_faults_dep,
)

test('api',
  executable('api_test', 'device.cpp', 'fault_test.cpp', api_engine_source,
    include_directories: emulation_include,
    dependencies: [api_tests_dep, cuda_emulated_dep],
    override_options: test_options),
  env: require_gpu, suite: 'sanitize', timeout: 600)

if have_cuda
  test('gpu-api',
    executable('gpu_api_test', 'device.cpp', 'gpu_test.cpp', api_engine_source,
      nvcc_generator.process('../support/gate.cu'),
      dependencies: [api_tests_dep, cuda_dep],
      override_options: test_options),
    args: '--gtest_filter=*/cuda',
    suite: 'gpu', timeout: 600)
endif
