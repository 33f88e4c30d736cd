gst_sources += files(
  'frame_caps.cpp',
  'mxf_demux.cpp',
  'mxf_input.cpp',
  'mxf_player.cpp',
  'mxf_typefind.cpp',
  'playhead.cpp',
  'sequence_player.cpp',
  'sequence_source.cpp',
  'sequence_uri.cpp',
)
