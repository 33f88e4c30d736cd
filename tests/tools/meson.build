command_test = executable('command-test', 'command_test.cpp', 'corpus_test.cpp',
  'transcode_test.cpp',
  cpp_args: '-DCUDAINTRA_COMMAND="@0@"'.format(cudaintra_command.full_path()),
  dependencies: [mxf_writer_dep, json_dep, cpp.find_library('util', required: false)],
  override_options: test_options,
)

test('command', command_test,
  args: '--gtest_filter=-Film*',
  depends: cudaintra_command,
  suite: ['tools', 'sanitize'],
  timeout: 120,
)

if have_gst_tests
  test('command-films', command_test,
    args: '--gtest_filter=Film*',
    env: gst_test_env,
    depends: [cudaintra_command, gst_plugin],
    suite: 'tools',
    timeout: 240,
  )
endif
