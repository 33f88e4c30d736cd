cuda_host_sources = files(
  'backends.cpp',
  'j2k/backend.cpp',
  'j2k/block_launch.cpp',
  'j2k/block_stage.cpp',
  'j2k/encode/backend.cpp',
  'j2k/encode/frame.cpp',
  'j2k/wavelet_stage.cpp',
  'jxr/backend.cpp',
  'output/frame_output.cpp',
  'output/span_format.cpp',
  'runtime/context.cpp',
  'runtime/device_runner.cpp',
  'runtime/interop.cpp',
  'runtime/pool.cpp',
  'runtime/resources.cpp',
  'runtime/stage_clock.cpp',
  'runtime/stream_pair.cpp',
  'runtime/upload.cpp',
)
cuda_kernel_names = [
  'j2k/block_order.cu',
  'j2k/classic_blocks.cu',
  'j2k/encode/analysis.cu',
  'j2k/encode/block_coding.cu',
  'j2k/encode/gathering.cu',
  'j2k/ht_blocks.cu',
  'j2k/packing_wavelet.cu',
  'j2k/wavelet.cu',
  'jxr/reconstruction.cu',
  'output/pack.cu',
  'output/wide_pack.cu',
]

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
cuda_dep = declare_dependency()
if not have_cuda
  subdir_done()
endif

# The toolkit is laid out in one of these ways around nvcc, unless it is part of the system.
toolkit = fs.parent(fs.parent(nvcc.full_path()))
toolkit_libraries = []
toolkit_args = []
foreach root : [toolkit / 'targets' / host_machine.cpu_family() + '-linux', toolkit, '/usr/local/cuda']
  if toolkit_args.length() == 0 and fs.exists(root / 'include/cuda_runtime.h')
    toolkit_libraries = [root / 'lib64', root / 'lib']
    toolkit_args = root == '/usr' ? ['-I/usr/include'] : ['-isystem' + root / 'include']
  endif
endforeach
cuda_include_dep = declare_dependency(compile_args: toolkit_args)

# Static, so that the plugin needs nothing of NVIDIA's to load.
cudart_dep = declare_dependency(dependencies: [
  cuda_include_dep,
  cpp.find_library('cudart_static', dirs: toolkit_libraries, static: true),
  cpp.find_library('dl', required: false),
  cpp.find_library('rt', required: false),
  threads_dep,
])

# Machine code runs on later minor versions too, but only within desktop or within Jetson GPUs.
cuda_archs = get_option('cuda-archs')
if cuda_archs.length() == 0
  known = run_command(nvcc, '--list-gpu-arch', check: true).stdout().split()
  jetsons = ['87', '110']
  foreach arch : ['75', '80', '86', '87', '90', '100', '110', '120']
    if 'compute_' + arch in known and (arch not in jetsons or host_machine.cpu_family() == 'aarch64')
      cuda_archs += arch
    endif
  endforeach
endif
# The driver compiles PTX for any GPU that is no older: the last for newer ones, the first for the rest.
nvcc_args = []
foreach arch : cuda_archs.length() == 1 ? cuda_archs : [cuda_archs[0], cuda_archs[-1]]
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(arch)
endforeach
foreach arch : cuda_archs
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
endforeach
nvcc_args += [
  '-std=c++20', '-O3', '--fmad=false', '-I' + meson.project_source_root(),
  '-ccbin', cpp.cmd_array()[-1], '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra',
]
nvcc_args += assert_args
if get_option('werror')
  nvcc_args += ['--Werror=all-warnings', '-Xcompiler=-Werror']
endif
if get_option('debug')
  nvcc_args += '-lineinfo'
endif

nvcc_generator = generator(nvcc,
  arguments: nvcc_args + ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  output: '@BASENAME@.cu.o',
  depfile: '@BASENAME@.cu.d',
)

cuda_lib = static_library('cudabackend',
  cuda_host_sources,
  'runtime/driver.cpp',
  nvcc_generator.process(files(cuda_kernel_names)),
  cpp_pch: standard_pch,
  dependencies: [codec_dep, cudart_dep],
  gnu_symbol_visibility: 'inlineshidden',
  override_options: 'unity=off',  # each codec's backend has the same private names
)
cuda_dep = declare_dependency(
  link_with: cuda_lib,
  compile_args: '-DCUDAINTRA_HAVE_CUDA',
  dependencies: [codec_dep, cudart_dep],
)
