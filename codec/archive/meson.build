archive_sources += files(
  'byte_source.cpp',
  'essence_walker.cpp',
  'klv.cpp',
  'mxf_index.cpp',
  'mxf_metadata.cpp',
  'mxf_reader.cpp',
  'mxf_track.cpp',
  'sequence.cpp',
  'thread_pool.cpp',
)
