test('command',
  executable('command-test', 'command_test.cpp',
    cpp_args: '-DCUDAINTRA_COMMAND="@0@"'.format(cudaintra_command.full_path()),
    dependencies: support_dep,
  ),
  depends: cudaintra_command,
  suite: ['tools', 'sanitize'],
  timeout: 120,
)
