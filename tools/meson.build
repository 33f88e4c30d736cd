cudaintra_command = executable('cudaintra',
  'codecs.cpp', 'command.cpp', 'decode.cpp', 'files.cpp', 'first_frame.cpp', 'framemd5.cpp',
  'info.cpp', 'main.cpp', 'md5.cpp', 'pgx.cpp', 'processor.cpp', 'progress_bar.cpp', 'report.cpp',
  'tracks.cpp', 'verifier.cpp', 'verify.cpp',
  cpp_args: '-DCUDAINTRA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [codec_dep, cuda_dep],
  install: true,
)
