# A library of its own, so that the tests can link the same code to an emulated GPU.
api_core = static_library('api',
  'batch.cpp', 'cudaintra.cpp', 'encoder.cpp', 'encoder_work.cpp', 'inputs.cpp', 'memory_check.cpp',
  'picture.cpp', 'placement.cpp', 'shape.cpp', 'shaping.cpp', 'submission.cpp',
  cpp_args: '-DCUDAINTRA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: codec_dep,
)
# The one source that depends on whether there is a GPU backend.
api_engine_source = files('engine.cpp')
if get_option('wheel')
  subdir_done()
endif

api_lib = shared_library('cudaintra', api_engine_source,
  link_whole: api_core,
  dependencies: [codec_dep, cuda_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'cudaintra.map',
  link_depends: 'cudaintra.map',
  version: meson.project_version(),
  soversion: 0,
  install: true,
  install_rpath: dependency_rpath,
)
api_dep = declare_dependency(link_with: api_lib, include_directories: include_directories('.'))
meson.override_dependency('cudaintra', api_dep)

install_headers('cudaintra.h')
# Given as flags, so that the file does not list what is linked into the library.
import('pkgconfig').generate(
  name: 'cudaintra',
  description: 'Decodes batches of JPEG 2000 and JPEG XR images, and encodes HTJ2K, on NVIDIA GPUs',
  libraries: ['-L${libdir}', '-lcudaintra'],
)
