configure_file(output: 'default_corpus.hpp', configuration: {
  'CUDAINTRA_DEFAULT_CORPUS': '"@0@"'.format(meson.project_source_root() / '../shared/corpus'),
})

cases = custom_target(
  input: [
    '../data/cinema-pq.mxf',
    '../data/cmy.jp2',
    '../data/empty-layers.j2k',
    '../data/exr-float.j2c',
    '../data/exr-half.j2c',
    '../data/ffmpeg-bt709.mxf',
    '../data/ffmpeg-pq.mxf',
    '../data/ffmpeg-rgb.mxf',
    '../data/five-components.j2c',
    '../data/flat.jxr',
    '../data/lab.jp2',
    '../data/late-colr.jp2',
    '../data/singular-profile.jp2',
    '../data/tile-comment.jp2',
    '../data/tiled-20480.j2k',
    '../data/wide-palette.jp2',
    '../data/ycbcr422-tile.j2k',
  ],
  output: 'cases.inc',
  command: [find_program('python3'), files('embed.py'), '@INPUT@'],
  capture: true,
)

support_lib = static_library('support',
  cases,
  'cases.cpp',
  'corpus.cpp',
  'jxrlib.cpp',
  'openjpeg.cpp',
  'openjph.cpp',
  'jxr_manifest.cpp',
  'process.cpp',
  'samples.cpp',
  dependencies: [codec_dep, gtest_dep],
  override_options: optimized_test_options,
)

support_dep = declare_dependency(
  link_with: support_lib,
  dependencies: [archive_dep, gtest_dep],
)

thread_faults_dep = declare_dependency(
  link_whole: static_library('thread_faults', 'thread_faults.cpp', dependencies: support_dep,
    override_options: test_options),
  dependencies: [support_dep, cpp.find_library('dl', required: false)],
)
