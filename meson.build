project('gst-cudaintra', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'werror=true'],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
# Without fused multiply-adds, here and in nvcc's flags, the CPU and the GPU round alike.
add_project_arguments('-ffp-contract=off', '-Wshadow', language: 'cpp')
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif
# Assertions are for debug and sanitizer builds.
assert_args = get_option('debug') or get_option('b_sanitize') != 'none' ? [] : ['-DNDEBUG']
add_project_arguments(assert_args, language: 'cpp')
standard_pch = meson.project_source_root() / 'scripts/standard_headers.hpp'
root_include = include_directories('.')

# Installed files must still find what lies outside the system's folders, as conda's libraries do.
library_folders = []
foreach name : ['gstreamer-1.0', 'lcms2', 'libcrypto', 'pugixml', 'libpng', 'libtiff-4']
  dep = dependency(name, required: false, method: 'pkg-config')
  folder = dep.found() ? dep.get_variable('libdir', default_value: '') : ''
  if folder != '' and not folder.startswith('/usr/lib') and folder not in library_folders
    library_folders += folder
  endif
endforeach
dependency_rpath = ':'.join(library_folders)

subdir('codec')
subdir('archive')
subdir('cuda')
subdir('jobs')
subdir('api')
subdir('python')
if not get_option('wheel')
  subdir('gst')
  subdir('tools')
  subdir('samples')
  subdir('tests')
  install_data('LICENSE', 'NOTICE', install_dir: get_option('datadir') / 'doc' / meson.project_name())
endif

summary({'GPU decoding': have_cuda}, bool_yn: true)
