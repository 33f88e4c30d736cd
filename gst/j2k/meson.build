gst_sources += files(
  'decoders.cpp',
  'parsed_caps.cpp',
  'parser.cpp',
  'typefind.cpp',
)
