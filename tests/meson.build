gtest_dep = dependency('gtest_main', required: get_option('tests'), include_type: 'system')
if not gtest_dep.found()
  subdir_done()
endif
# Conda's GoogleTest runs on conda's own C++ library, which may be newer than the compiler's.
gtest_dep = declare_dependency(dependencies: gtest_dep, link_args: '-Wl,--allow-shlib-undefined')
# Tests spend their time in the product's code, and compile much faster unoptimised. Most of the
# rest goes to GoogleTest's headers, so a program's files are compiled as one.
as_one_file = ['unity=on', 'unity_size=64']
test_options = as_one_file + 'optimization=0'
optimized_test_options = as_one_file + 'optimization=1'
# An emulated GPU is always there, so a test that finds none has failed.
require_gpu = {'CUDAINTRA_REQUIRE_GPU': '1'}

subdir('support')
subdir('codec')
subdir('cuda')
subdir('archive')
subdir('jobs')
subdir('gst')
subdir('fuzz')
subdir('soak')
subdir('api')
subdir('tools')
subdir('python')
subdir('bench')
