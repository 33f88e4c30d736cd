# The same elements on the emulated GPU, so that cudaj2kdec is tested where there is no real one.
emulated_plugin = shared_library('gstcudaintra', 'faults.cpp',
  link_whole: gst_elements,
  dependencies: [gst_deps, archive_dep, cuda_emulated_dep],
  link_args: gst_link_args,
)

emulated_driver = shared_library('cuda', 'absent_calls.cpp', 'driver.cpp',
  dependencies: cuda_include_dep,
  soversion: 1,
)

emulated_env = environment({
  'GST_PLUGIN_PATH_1_0': meson.current_build_dir(),
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
} + require_gpu)
emulated_env.prepend('LD_LIBRARY_PATH', meson.current_build_dir())

# Nvcodec and Handoff run kernels of their own.
test('elements-emulated', gst_test,
  args: '--gtest_filter=*/cudaj2kdec:*/cudajxrdec:*/cudahtj2kenc:CudaMemory.*:Plugin.*',
  depends: [emulated_plugin, emulated_driver],
  env: emulated_env,
  suite: 'gst',
  timeout: 600,
)

test('element-faults',
  executable('element_fault_test', 'fault_test.cpp',
    dependencies: gst_support_dep, override_options: test_options),
  depends: [emulated_plugin, emulated_driver],
  env: emulated_env,
  suite: 'gst',
  timeout: 600,
)
