gtest_dep = dependency('gtest_main', required: get_option('tests'), include_type: 'system')
if not gtest_dep.found()
  subdir_done()
endif

subdir('support')
subdir('codec')
subdir('cuda')
subdir('gst')
subdir('tools')
subdir('bench')
