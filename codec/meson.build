threads_dep = dependency('threads')

codec_lib = static_library('codec',
  'output_route.cpp',
  'pixel_format.cpp',
  'presentation.cpp',
  'scheduler.cpp',
  'task_group.cpp',
  'j2k/boxes.cpp',
  'j2k/codestream.cpp',
  'j2k/cpu_backend.cpp',
  'j2k/cpu_wavelet.cpp',
  'j2k/framer.cpp',
  'j2k/ht/cpu_block.cpp',
  'j2k/inspect.cpp',
  'j2k/packets.cpp',
  'j2k/parameters.cpp',
  'j2k/plan.cpp',
  'j2k/progression.cpp',
  'j2k/tile.cpp',
  'jxr/file_format.cpp',
  'jxr/headers.cpp',
  'jxr/inspect.cpp',
  'jxr/pixel_formats.cpp',
  'jxr/raw_pixels.cpp',
  # No code tests floating-point exceptions or errno, and both keep loops from vectorising.
  cpp_args: ['-fno-trapping-math', '-fno-math-errno'],
  include_directories: root_include,
  dependencies: threads_dep,
  gnu_symbol_visibility: 'inlineshidden',
)

codec_dep = declare_dependency(
  link_with: codec_lib,
  include_directories: root_include,
  dependencies: threads_dep,
)
