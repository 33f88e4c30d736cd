# With -Dfuzz=true these are libFuzzer programs. Otherwise they replay the seeds and the inputs that
# once found a fault.
fuzzing = get_option('fuzz')
fuzz_dep = fuzzing ? declare_dependency(link_args: '-fsanitize=fuzzer') : declare_dependency(
  link_whole: static_library('replay', 'replay.cpp', dependencies: support_dep,
    override_options: test_options))
fuzz_options = fuzzing ? [] : test_options
decoding_lib = static_library('decoding', 'decoding.cpp', dependencies: codec_dep,
  override_options: fuzz_options)

frame_seeds = custom_target('frame-seeds', output: 'frame-seeds', build_by_default: not fuzzing,
  command: [executable('frame_seeds', 'frame_seeds.cpp', dependencies: support_dep,
    override_options: test_options), '@OUTPUT@'])

mxf_seed_files = custom_target('mxf-seeds', output: 'mxf-seeds', build_by_default: not fuzzing,
  command: [mxf_seeds, '@OUTPUT@'])

foreach name, inputs : {
  'cpu_decoders': [frame_seeds],
  'j2k_framer': [frame_seeds],
  'jxr_framer': [frame_seeds],
  'kernels': [frame_seeds, cuda_emulated_dep],
  'mxf': [mxf_seed_files],
  'package': [mxf_seed_files, mxf_writer_dep],
  'transcoder': [frame_seeds, cuda_emulated_dep],
}
  target = executable(name, name + '.cpp',
    link_with: decoding_lib,
    dependencies: [fuzz_dep, support_dep, inputs.get(1, [])],
    override_options: fuzz_options)
  if not fuzzing
    test('replay ' + name, target, args: [inputs[0], meson.current_source_dir() / 'regressions'],
      suite: 'sanitize', timeout: 120)
  endif
endforeach
