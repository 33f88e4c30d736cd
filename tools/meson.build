# Optimising CLI11 takes longer than all the time that it will ever run.
arguments_lib = static_library('arguments', 'arguments.cpp',
  include_directories: root_include,
  dependencies: dependency('CLI11', version: '>= 2.1', include_type: 'system'),
  override_options: 'optimization=0',
)

subcommands_lib = static_library('subcommands',
  'decode.cpp', 'facts.cpp', 'info.cpp', 'interruption.cpp', 'main.cpp', 'options.cpp',
  'package_info.cpp', 'progress_bar.cpp', 'report_printer.cpp', 'transcode.cpp', 'verify.cpp',
  have_gstreamer ? 'movie_track.cpp' : 'no_movie_track.cpp',
  cpp_args: '-DCUDAINTRA_VERSION="@0@"'.format(meson.project_version()),
  cpp_pch: standard_pch,
  dependencies: [jobs_dep, json_dep, have_gstreamer ? gst_deps[0] : []],
  # They only print.
  override_options: 'optimization=1',
)

cudaintra_command = executable('cudaintra', jobs_processor_source,
  link_whole: [subcommands_lib, arguments_lib],
  dependencies: [jobs_dep, cuda_dep],
  install: true,
  install_rpath: dependency_rpath,
)
