openjpeg_dep = dependency('libopenjp2', required: get_option('tests').enabled() and have_gstreamer,
  include_type: 'system')
if not have_gstreamer or not openjpeg_dep.found()
  subdir_done()
endif

openjph_dep = dependency('openjph', version: '>= 0.24', required: false, include_type: 'system')
bench_deps = [openjpeg_dep, openjph_dep, dependency('threads')]
bench_sources = ['cpu_library.cpp', 'harness.cpp', 'picture.cpp', 'timing.cpp']
bench_args = openjph_dep.found() ? ['-DCUDAINTRA_HAVE_OPENJPH'] : []

# Not every jxrlib has a pkg-config file, so it is sought beside OpenJPEG.
peer_prefix = openjpeg_dep.get_variable(pkgconfig: 'prefix', default_value: '/usr')
foreach prefix : [peer_prefix, '/usr']
  if 'jxrlib.cpp' not in bench_sources and fs.exists(prefix / 'include/jxrlib/JXRGlue.h')
    bench_sources += 'jxrlib.cpp'
    bench_args += ['-DCUDAINTRA_HAVE_JXRLIB', '-D__ANSI__', '-isystem' + prefix / 'include/jxrlib']
    foreach name : ['jxrglue', 'jpegxr']
      bench_deps += cpp.find_library(name, dirs: prefix / 'lib')
    endforeach
  endif
endforeach

bench_dep = declare_dependency(
  include_directories: root_include,
  dependencies: bench_deps,
  link_with: static_library('bench', bench_sources,
    cpp_args: bench_args,
    include_directories: root_include,
    dependencies: bench_deps,
  ),
)

pipeline_deps = [bench_dep]
foreach name : ['gstreamer-app-1.0', 'gstreamer-video-1.0']
  pipeline_deps += dependency(name, include_type: 'system')
endforeach
if have_cuda_memory
  pipeline_deps += gst_cuda_dep
endif

pipeline_dep = declare_dependency(
  dependencies: [pipeline_deps, cpp.find_library('dl', required: false)],
  link_with: static_library('bench_pipeline', 'pipeline.cpp', dependencies: pipeline_deps),
)

film_dep = declare_dependency(
  dependencies: [pipeline_dep, mxf_writer_dep],
  link_with: static_library('bench_film', 'film.cpp', dependencies: [pipeline_deps, mxf_writer_dep],
    override_options: test_options),
)

bench_cuda_deps = []
if have_cuda
  bench_cuda_deps += declare_dependency(compile_args: '-DCUDAINTRA_HAVE_CUDA', dependencies: cudart_dep)
endif

bench_programs = [
  executable('time-pipeline', 'time_pipeline.cpp', dependencies: [pipeline_dep, bench_cuda_deps]),
  executable('time-playback', 'time_playback.cpp', dependencies: film_dep),
  executable('time-package', 'time_package.cpp', dependencies: film_dep,
    override_options: test_options),
  executable('time-cpu-library', 'time_cpu_library.cpp', dependencies: bench_dep),
]
if have_cuda
  bench_programs += executable('time-bus', 'time_bus.cpp', dependencies: [bench_dep, cudart_dep])
endif
# `./run bench` fetches the library and writes this pkg-config file.
nvjpeg2k_dep = dependency('nvjpeg2k', method: 'pkg-config', required: false, include_type: 'system')
if have_cuda and nvjpeg2k_dep.found()
  bench_programs += executable('time-nvjpeg2k', 'time_nvjpeg2k.cpp',
    dependencies: [bench_dep, nvjpeg2k_dep, bench_cuda_deps])
  bench_programs += executable('time-nvjpeg2k-encoder', 'time_nvjpeg2k_encoder.cpp',
    dependencies: [bench_dep, nvjpeg2k_dep, bench_cuda_deps])
endif
# The first with a Q-factor.
if openjph_dep.found() and openjph_dep.version().version_compare('>= 0.31')
  bench_programs += executable('time-openjph-encoder', 'time_openjph_encoder.cpp',
    dependencies: bench_dep)
endif
subdir('batch')
alias_target('bench-programs', bench_programs)

test('bench-harness', executable('harness-test', 'harness_test.cpp',
  dependencies: [bench_dep, gtest_dep]), suite: 'bench')

bench_python = find_program('python3', required: get_option('tests'))
if bench_python.found()
  bench_env = environment({
    'GST_PLUGIN_PATH': meson.project_build_root() / 'gst',
    'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  })
  bench_env.prepend('PATH', meson.project_build_root() / 'tools')
  test('bench-driver', bench_python,
    args: [files('test_bench.py'), meson.current_build_dir()],
    env: bench_env,
    depends: [bench_programs, gst_plugin, cudaintra_command],
    suite: 'bench',
    timeout: 180,
  )
endif
