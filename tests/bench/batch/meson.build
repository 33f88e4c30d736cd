time_batch_deps = [bench_dep, api_dep]
if have_cuda
  time_batch_deps += declare_dependency(compile_args: '-DCUDAINTRA_HAVE_CUDA', dependencies: cudart_dep)
endif
time_batch = executable('time-batch', 'time_batch.cpp', dependencies: time_batch_deps)
bench_programs += time_batch
