# The one source that depends on whether there is a GPU backend.
jobs_processor_source = files('processor.cpp')

json_dep = dependency('nlohmann_json', version: '>= 3.9', include_type: 'system')

jobs_lib = static_library('jobs',
  'files.cpp',
  'first_frame.cpp',
  'framemd5.cpp',
  'md5.cpp',
  'pgx.cpp',
  'report.cpp',
  'still.cpp',
  'verifier.cpp',
  cpp_args: '-DCUDAINTRA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [archive_dep, crypto_dep, json_dep],
  cpp_pch: standard_pch,
)

jobs_dep = declare_dependency(link_with: jobs_lib, dependencies: archive_dep)
