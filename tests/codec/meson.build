
test('codec',
  executable('codec_test', 'inspect_test.cpp', 'limits_test.cpp',
    'scheduler_test.cpp', 'task_group_test.cpp',
    dependencies: [support_dep, dependency('gmock', include_type: 'system')],
    override_options: test_options),
  suite: 'sanitize', timeout: 300)
