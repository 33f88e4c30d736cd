threads_dep = dependency('threads')

lcms_dep = dependency('lcms2', required: get_option('icc'), include_type: 'system')
summary({'ICC profiles': lcms_dep.found()}, bool_yn: true)

archive_sources = []
subdir('archive')

codec_lib = static_library('codec',
  archive_sources,
  'color_matrix.cpp',
  'color_tables.cpp',
  'cpu_packing.cpp',
  'format_ranking.cpp',
  'format_targets.cpp',
  'icc.cpp',
  'output_route.cpp',
  'pixel_format.cpp',
  'presentation.cpp',
  'region.cpp',
  'scheduler.cpp',
  'scheduler_bulk.cpp',
  'scheduler_stream.cpp',
  'task_group.cpp',
  'view.cpp',
  'j2k/boxes.cpp',
  'j2k/census.cpp',
  'j2k/codestream.cpp',
  'j2k/cpu_backend.cpp',
  'j2k/cpu_wavelet.cpp',
  'j2k/frame_walk.cpp',
  'j2k/framer.cpp',
  'j2k/ht/cpu_block.cpp',
  'j2k/inspect.cpp',
  'j2k/packets.cpp',
  'j2k/parameters.cpp',
  'j2k/plan.cpp',
  'j2k/progression.cpp',
  'j2k/tile.cpp',
  'j2k/view.cpp',
  'jxr/block_patterns.cpp',
  'jxr/cpu_backend.cpp',
  'jxr/cpu_strip.cpp',
  'jxr/file_format.cpp',
  'jxr/framer.cpp',
  'jxr/headers.cpp',
  'jxr/highpass_decoder.cpp',
  'jxr/inspect.cpp',
  'jxr/lowpass_decoder.cpp',
  'jxr/output_groups.cpp',
  'jxr/pixel_formats.cpp',
  'jxr/plan.cpp',
  'jxr/prediction.cpp',
  'jxr/quantization.cpp',
  'jxr/raw_pixels.cpp',
  'jxr/tile_decoder.cpp',
  'jxr/view.cpp',
  # No code tests floating-point exceptions or errno, and both keep loops from vectorising.
  cpp_args: ['-fno-trapping-math', '-fno-math-errno', lcms_dep.found() ? '-DHAVE_LCMS2' : []],
  include_directories: root_include,
  dependencies: [threads_dep, lcms_dep],
  gnu_symbol_visibility: 'inlineshidden',
)

codec_dep = declare_dependency(
  link_with: codec_lib,
  include_directories: root_include,
  dependencies: threads_dep,
)
