time_batch = executable('time-batch', 'time_batch.cpp', dependencies: [bench_dep, api_dep, bench_cuda_deps])
bench_programs += time_batch
