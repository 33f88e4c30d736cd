mxf_writer_dep = declare_dependency(
  link_with: static_library('mxf_writer', 'mxf_writer.cpp',
    dependencies: [support_dep, crypto_dep],
    override_options: optimized_test_options),
  dependencies: support_dep,
)

mxf_seeds = executable('mxf_seeds', 'mxf_seeds.cpp',
  dependencies: mxf_writer_dep, override_options: test_options)

test('archive',
  executable('archive_test',
    'crypto_test.cpp', 'cuts_test.cpp', 'package_test.cpp', 'reader_test.cpp', 'sequence_test.cpp',
    'subtitles_test.cpp', '../fuzz/mxf.cpp',
    dependencies: [mxf_writer_dep, crypto_dep, xml_dep, dependency('gmock', include_type: 'system')], override_options: test_options),
  suite: 'sanitize',
  timeout: 120,
)
