if not have_gst_tests
  subdir_done()
endif

# Like gst_test, it can be copied to a machine with a GPU.
soak_test = executable('soak_test', 'soak_test.cpp', 'workbench.cpp',
  dependencies: [gst_support_dep, gst_test_deps], override_options: test_options)

test('soak', soak_test, depends: gst_plugin, env: gst_test_env, suite: 'gst', timeout: 600)

test('soak-leaks', soak_test, args: '--gtest_filter=*/cpu',
  depends: gst_plugin, env: gst_leaks_env, suite: 'leaks', timeout: 600)

if have_cuda_memory
  test('soak-emulated', soak_test, args: '--gtest_filter=*/cuda',
    depends: [emulated_plugin, emulated_driver], env: emulated_env, suite: 'gst', timeout: 600)
endif
