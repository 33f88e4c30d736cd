sample_programs = []
if have_gstreamer
  sample_deps = [
    dependency('gstreamer-app-1.0', include_type: 'system'),
    dependency('gstreamer-video-1.0', include_type: 'system'),
  ]
  executable('demo', 'demo.cpp', dependencies: sample_deps)
  sample_programs += executable('player', 'player.cpp',
    include_directories: root_include, dependencies: sample_deps)
endif
if have_cuda_memory
  sample_programs += executable('cuda-consumer',
    'cuda_consumer.cpp', nvcc_generator.process('plane_sum.cu'),
    include_directories: root_include,
    dependencies: [sample_deps, gst_cuda_dep, cudart_dep],
  )
endif

subdir('api')
