if not have_gst_tests
  subdir_done()
endif

autoplug_test = executable('autoplug_test',
  'autoplug_test.cpp', 'containers.cpp', 'player.cpp', 'raw_file_test.cpp',
  dependencies: gst_support_dep,
  override_options: test_options,
)
test('autoplug', autoplug_test, depends: gst_plugin, env: gst_test_env, suite: 'gst', timeout: 300)
