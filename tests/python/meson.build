if not have_python
  subdir_done()
endif

emulated_core = python.extension_module('_core', dependencies: [python_core_dep, cuda_emulated_dep])
python_env = environment({
  'CUDAINTRA_COMMAND': cudaintra_command.full_path(),
  'CUDAINTRA_C_SAMPLE': have_c_sample ? c_sample.full_path() : '',
})
python_env.prepend('PYTHONPATH', meson.project_build_root() / 'python')
pytest = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider']

test('python', python, args: [pytest, '-m', 'not cluster'],
  env: python_env, workdir: meson.project_source_root(), suite: 'python', timeout: 600)
test('python-emulated', python, args: [pytest, '-k', 'cuda0', '--core=' + emulated_core.full_path()],
  env: python_env, workdir: meson.project_source_root(), suite: 'python', timeout: 600)
test('python-cluster', python, args: [pytest, '-m', 'cluster'],
  env: python_env, workdir: meson.project_source_root(), suite: 'python', timeout: 900)
