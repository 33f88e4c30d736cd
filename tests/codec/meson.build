engine_tests = files(
  'engine/bulk_queue_test.cpp',
  'engine/controllers_test.cpp',
  'engine/encoder_test.cpp',
  'engine/executor_test.cpp',
  'engine/ordered_stream_test.cpp',
  'engine/task_group_test.cpp',
)

test('codec',
  executable('codec_test',
    engine_tests,
    'engine/host_pool_test.cpp',
    'engine/host_test.cpp',
    'j2k/framer_test.cpp',
    'j2k/inspect_test.cpp',
    'j2k/limits_test.cpp',
    'j2k/preconditions_test.cpp',
    'j2k/zeros_test.cpp',
    'jxr/framer_test.cpp',
    dependencies: [thread_faults_dep, dependency('gmock', include_type: 'system')],
    override_options: test_options),
  suite: 'sanitize', timeout: 300)

# A program has room for only one sanitizer.
if get_option('b_sanitize') == 'none'
  test('engine-races',
    executable('engine_races_test', engine_tests, engine_sources, '../support/thread_faults.cpp',
      cpp_args: ['-fsanitize=thread', '-g1', '-UNDEBUG'],
      link_args: '-fsanitize=thread',
      include_directories: root_include,
      dependencies: [gtest_dep, threads_dep],
      override_options: test_options),
    args: '--gtest_repeat=3',
    env: {'TSAN_OPTIONS': 'suppressions="@0@"'.format(meson.current_source_dir() / 'races.supp')},
    suite: 'races', timeout: 300)
endif

# These run on every backend.
backend_tests = static_library('backend_tests',
  'backend_test.cpp',
  'image/view_test.cpp',
  'j2k/corpus_test.cpp',
  'j2k/damage_test.cpp',
  'j2k/deep_test.cpp',
  'j2k/encode_test.cpp',
  'j2k/ht_test.cpp',
  'j2k/matrix_test.cpp',
  'j2k/window_test.cpp',
  'jxr/corpus_test.cpp',
  'jxr/damage_test.cpp',
  'jxr/matrix_test.cpp',
  'pixels/color_test.cpp',
  'pixels/pixels_test.cpp',
  'pixels/regrade_test.cpp',
  cpp_args: lcms_dep.found() ? '-DHAVE_LCMS2' : [],
  dependencies: [support_dep, lcms_dep],
  override_options: optimized_test_options,
)
backend_tests_dep = declare_dependency(link_whole: backend_tests, dependencies: support_dep)

test('cpu-backend',
  executable('cpu_backend_test', 'cpu_backend.cpp', dependencies: backend_tests_dep),
  suite: 'sanitize', timeout: 900)
