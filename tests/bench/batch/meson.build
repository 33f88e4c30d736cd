foreach name : ['batch', 'encoder']
  bench_programs += executable('time-' + name, 'time_@0@.cpp'.format(name),
    dependencies: [bench_dep, api_dep, bench_cuda_deps])
endforeach
