gst_sources += files(
  'autoplug.cpp',
  'output.cpp',
  'pulled_input.cpp',
  'pushed_input.cpp',
  'raw_stream.cpp',
)
