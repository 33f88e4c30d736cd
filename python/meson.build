have_python = get_option('wheel') or get_option('python') != ''
if not have_python
  subdir_done()
endif

python = import('python').find_installation(get_option('python'), pure: false, modules: 'nanobind')
nanobind_root = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])',
  check: true).stdout().strip()
nanobind_headers = declare_dependency(
  compile_args: ['-isystem' + nanobind_root / 'include', '-isystem' + nanobind_root / 'ext/robin_map/include'],
  dependencies: python.dependency().as_system(),
)
nanobind_lib = static_library('nanobind', 'core/nanobind.cpp',
  cpp_args: ['-isystem' + nanobind_root / 'src', '-fno-strict-aliasing', '-DNB_COMPACT_ASSERTIONS'],
  dependencies: nanobind_headers,
  gnu_symbol_visibility: 'hidden',
)

# All but what depends on the GPU backend, so that the tests can link it to an emulated one.
python_core_dep = declare_dependency(
  link_whole: static_library('python',
    'core/decoding.cpp', 'core/encoding.cpp', 'core/films.cpp', 'core/jobs.cpp', 'core/memory.cpp',
    'core/module.cpp',
    dependencies: [nanobind_headers, jobs_dep],
    gnu_symbol_visibility: 'hidden',
    override_options: ['unity=on', 'unity_size=8', 'optimization=1']),
  link_with: [nanobind_lib, api_core],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'core/module.map',
  sources: [api_engine_source, jobs_processor_source],
  dependencies: jobs_dep,
)

subdir('cudaintra')
