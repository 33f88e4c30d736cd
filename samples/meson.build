if have_gstreamer
  executable('demo', 'demo.cpp', dependencies: [
    dependency('gstreamer-app-1.0', include_type: 'system'),
    dependency('gstreamer-video-1.0', include_type: 'system'),
  ])
endif

subdir('api')
