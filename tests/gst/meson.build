have_gst_tests = false
if not have_gstreamer
  subdir_done()
endif

gst_test_deps = [gst_deps, gst_cuda_dep, support_dep]
foreach name : ['gstreamer-app-1.0', 'gstreamer-check-1.0']
  dep = dependency(name, required: get_option('tests'), include_type: 'system')
  if not dep.found()
    subdir_done()
  endif
  gst_test_deps += dep
endforeach

have_gst_tests = true

# For every program that tests elements.
gst_support_dep = declare_dependency(
  link_whole: static_library('gst_support',
    'support/clip_source.cpp',
    'support/clips.cpp',
    'support/glib_for_tsan.cpp',
    'support/jxr_clips.cpp',
    'support/main.cpp',
    'support/pipeline.cpp',
    'support/scene.cpp',
    dependencies: gst_test_deps,
    override_options: optimized_test_options,
  ),
  dependencies: gst_test_deps,
)
gst_test_env = {
  'GST_PLUGIN_PATH_1_0': meson.project_build_root() / 'gst',
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
}
gst_leaks_env = gst_test_env + {'GST_TRACERS': 'leaks', 'GST_DEBUG': 'GST_TRACER:7'}

gst_test_sources = [files(
  'contract_test.cpp',
  'decoder/color_test.cpp',
  'decoder/damage_test.cpp',
  'decoder/field_test.cpp',
  'decoder/format_test.cpp',
  'decoder/playback_test.cpp',
  'decoder/stream_test.cpp',
  'encoder/encoder_test.cpp',
  'host_test.cpp',
  'jxr/corpus.cpp',
  'jxr/picture_test.cpp',
  'jxr/stream_test.cpp',
  'parser/parser_test.cpp',
  'plugin_test.cpp',
)]
if have_cuda_memory
  gst_test_sources += files(
    'memory/cuda_memory_test.cpp',
    'memory/handoff_test.cpp',
    'memory/nvcodec_test.cpp',
  )
  gst_test_sources += nvcc_generator.process('../support/gate.cu')
  gst_test_deps += cudart_dep
endif

# Finds the plugin through GST_PLUGIN_PATH, and so can be copied to a machine with a GPU.
gst_test = executable('gst_test', gst_test_sources,
  dependencies: [gst_support_dep, gst_test_deps, mxf_writer_dep, thread_faults_dep],
  override_options: test_options)

test('elements', gst_test,
  depends: gst_plugin,
  env: gst_test_env,
  suite: 'gst',
  timeout: 600,
)

test('elements-leaks', gst_test,
  args: '--gtest_filter=*/j2kdec:*/htj2kenc:JxrStream.*/jxrdec',
  depends: gst_plugin,
  env: gst_leaks_env,
  suite: 'leaks',
  timeout: 600,
)

archive_elements_test = executable('archive_elements_test',
  'archive/composition_test.cpp', 'archive/elements_test.cpp', 'archive/sound_test.cpp',
  dependencies: [gst_support_dep, mxf_writer_dep], override_options: test_options)

test('archive elements', archive_elements_test,
  depends: gst_plugin,
  env: gst_test_env,
  suite: 'gst',
  timeout: 300,
)

test('archive-leaks', archive_elements_test,
  args: '--gtest_filter=*MxfSound*:Composition.*:-*Playbin*',
  depends: gst_plugin,
  env: gst_leaks_env,
  suite: 'leaks',
  timeout: 300,
)

test('cookbook', find_program('python3'),
  args: [files('test_cookbook.py'), meson.project_source_root() / 'docs/cookbook.md'],
  depends: gst_plugin,
  env: gst_test_env,
  suite: 'gst',
  timeout: 600,
)

subdir('autoplug')
if have_cuda_memory
  subdir('emulated')
endif
