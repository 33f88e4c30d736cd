gst_deps = []
have_gstreamer = true
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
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
  'coded_frame.cpp',
  'colorimetry.cpp',
  'container_info.cpp',
  'decode_session.cpp',
  'decoder_element.cpp',
  'field_pairer.cpp',
  'frame_job.cpp',
  'frame_origin.cpp',
  'frame_parser.cpp',
  'frame_reporter.cpp',
  'frame_splitter.cpp',
  'jxr/decoders.cpp',
  'jxr/parser.cpp',
  'jxr/typefind.cpp',
  'messages.cpp',
  'negotiator.cpp',
  'output_memory.cpp',
  'output_queue.cpp',
  'plugin.cpp',
  'settings.cpp',
  'stats.cpp',
  'video_caps.cpp',
)
subdir('archive')
subdir('j2k')
subdir('parser')
gst_args = [
  '-DPACKAGE="@0@"'.format(meson.project_name()),
  '-DPACKAGE_VERSION="@0@"'.format(meson.project_version()),
]
if have_cuda
  gst_sources += files('cuda_memory.cpp', 'gpu_processor.cpp', 'pinned_memory.cpp')
  gst_args += '-DHAVE_CUDA'
endif
if have_cuda_memory
  gst_cuda_dep = declare_dependency(dependencies: [gst_cuda_dep, cuda_include_dep],
    compile_args: '-DGST_USE_UNSTABLE_API')
  gst_deps += gst_cuda_dep
  gst_args += '-DHAVE_CUDA_MEMORY'
endif

# A library of its own, so that the tests can link the same elements to an emulated GPU.
gst_elements = static_library('elements', gst_sources,
  cpp_args: gst_args,
  dependencies: [gst_deps, codec_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

gst_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map']
gst_plugin = shared_library('gstcudaintra',
  link_whole: gst_elements,
  dependencies: [gst_deps, codec_dep, cuda_dep],
  link_args: gst_link_args,
  link_depends: 'plugin.map',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
