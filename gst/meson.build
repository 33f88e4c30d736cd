gst_deps = []
have_gstreamer = true
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-audio-1.0', 'gstreamer-video-1.0']
  dep = dependency(name, version: '>= 1.22', required: get_option('gstreamer'),
    include_type: 'system')
  have_gstreamer = have_gstreamer and dep.found()
  gst_deps += dep
endforeach
have_cuda_memory = false
if not have_gstreamer
  subdir_done()
endif

gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', include_type: 'system',
  required: get_option('cuda-memory').require(have_cuda, error_message: 'it needs nvcc'))
have_cuda_memory = gst_cuda_dep.found()
summary({'CUDA memory output': have_cuda_memory}, bool_yn: true)

gst_sources = files(
  'archive/composition_elements.cpp',
  'archive/frame_caps.cpp',
  'archive/mxf_demux.cpp',
  'archive/mxf_input.cpp',
  'archive/player.cpp',
  'archive/player_element.cpp',
  'archive/player_pads.cpp',
  'archive/playhead.cpp',
  'archive/programme_labels.cpp',
  'archive/sequence_player.cpp',
  'archive/sequence_source.cpp',
  'archive/sound_stream.cpp',
  'archive/source_uri.cpp',
  'archive/stream_writers.cpp',
  'archive/typefind.cpp',
  'archive/unit_reader.cpp',
  'common/colorimetry.cpp',
  'common/container_info.cpp',
  'common/container_labels.cpp',
  'common/debug.cpp',
  'common/engine_settings.cpp',
  'common/frame_origin.cpp',
  'common/frame_splitter.cpp',
  'common/gpu_failure.cpp',
  'common/input_memory.cpp',
  'common/messages.cpp',
  'common/pad_task.cpp',
  'common/seek.cpp',
  'common/stats.cpp',
  'decoder/element.cpp',
  'decoder/input/coded_frame.cpp',
  'decoder/input/field_pairer.cpp',
  'decoder/input/frame_input.cpp',
  'decoder/output/decoding.cpp',
  'decoder/output/frame_outcomes.cpp',
  'decoder/output/frame_queue.cpp',
  'decoder/output/frame_reporter.cpp',
  'decoder/output/negotiator.cpp',
  'decoder/output/offers.cpp',
  'decoder/output/output_task.cpp',
  'decoder/output/video_caps.cpp',
  'decoder/session.cpp',
  'decoder/settings.cpp',
  'encoder/coded_caps.cpp',
  'encoder/element.cpp',
  'encoder/session.cpp',
  'encoder/settings.cpp',
  'j2k/parsed_caps.cpp',
  'j2k/parser.cpp',
  'j2k/typefind.cpp',
  'jxr/parser.cpp',
  'jxr/typefind.cpp',
  'memory/output_memory.cpp',
  'parser/autoplug.cpp',
  'parser/frame_parser.cpp',
  'parser/output.cpp',
  'parser/pulled_input.cpp',
  'parser/pushed_input.cpp',
  'parser/raw_stream.cpp',
  'plugin.cpp',
)
gst_args = [
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DPACKAGE_VERSION="@0@"'.format(meson.project_version()),
]
gst_cuda_dep = not have_cuda_memory ? declare_dependency() : declare_dependency(
  dependencies: [gst_cuda_dep, cuda_include_dep],
  compile_args: ['-DGST_USE_UNSTABLE_API', '-DHAVE_CUDA_MEMORY'],
)

# Apart, so that nothing else is compiled differently without CUDA or GStreamer's library for it.
gst_cuda_sources = files(
  'common/gpu_processor.cpp',
  'memory/cuda_memory.cpp',
  'memory/pinned_memory.cpp',
)
gst_variable = static_library('variable', 'common/processor.cpp', have_cuda ? gst_cuda_sources : [],
  cpp_args: have_cuda ? '-DHAVE_CUDA' : [],
  dependencies: [gst_deps, gst_cuda_dep, codec_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# Libraries of their own, so that the tests can link the same elements to an emulated GPU.
gst_fixed = static_library('elements', gst_sources,
  cpp_args: gst_args,
  cpp_pch: standard_pch,
  dependencies: [gst_deps, archive_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
gst_elements = [gst_fixed, gst_variable]

gst_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map']
gst_plugin = shared_library('gstcudaintra',
  link_whole: gst_elements,
  dependencies: [gst_deps, archive_dep, cuda_dep],
  link_args: gst_link_args,
  link_depends: 'plugin.map',
  install: true,
  install_rpath: dependency_rpath,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
