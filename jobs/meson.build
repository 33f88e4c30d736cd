# The one source that depends on whether there is a GPU backend.
jobs_processor_source = files('processor.cpp')

json_dep = dependency('nlohmann_json', version: '>= 3.9', include_type: 'system')
picture_deps = [
  dependency('libpng', version: '>= 1.6', include_type: 'system'),
  dependency('libtiff-4', include_type: 'system'),
]

jobs_lib = static_library('jobs',
  'digest.cpp',
  'division.cpp',
  'entry_loader.cpp',
  'extractor.cpp',
  'file_check.cpp',
  'files.cpp',
  'film.cpp',
  'first_frame.cpp',
  'frame_list.cpp',
  'frame_notes.cpp',
  'frame_reader.cpp',
  'framemd5.cpp',
  'inventory.cpp',
  'ledger.cpp',
  'package_audit.cpp',
  'pgx.cpp',
  'picture.cpp',
  'picture_files.cpp',
  'rate_plot.cpp',
  'recoder.cpp',
  'record.cpp',
  'reel_hashes.cpp',
  'report.cpp',
  'report_page.cpp',
  'still.cpp',
  'stored_hashes.cpp',
  'transcoder.cpp',
  'verifier.cpp',
  'windows.cpp',
  cpp_args: '-DCUDAINTRA_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [archive_dep, crypto_dep, json_dep, picture_deps],
  cpp_pch: standard_pch,
)

jobs_dep = declare_dependency(link_with: jobs_lib, dependencies: archive_dep)
