backend_tests = static_library('backend_tests',
  'backend_test.cpp',
  'color_test.cpp',
  'corpus_test.cpp',
  'damage_test.cpp',
  'ht_test.cpp',
  'jxr/corpus_test.cpp',
  'jxr/damage_test.cpp',
  'jxr/matrix_test.cpp',
  'matrix_test.cpp',
  'pixels_test.cpp',
  'view_test.cpp',
  cpp_args: lcms_dep.found() ? '-DHAVE_LCMS2' : [],
  dependencies: [support_dep, lcms_dep],
  override_options: 'optimization=1',
)
backend_tests_dep = declare_dependency(link_whole: backend_tests, dependencies: support_dep)

test('cpu-backend',
  executable('cpu_backend_test', 'cpu_backend.cpp', dependencies: backend_tests_dep),
  suite: 'sanitize', timeout: 900)
