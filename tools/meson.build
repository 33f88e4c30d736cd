cudaintra_command = executable('cudaintra',
  'codecs.cpp', 'command.cpp', 'decode.cpp', 'files.cpp', 'info.cpp', 'main.cpp', 'pgx.cpp',
  cpp_args: '-DCUDAINTRA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [codec_dep, cuda_dep],
  install: true,
)
