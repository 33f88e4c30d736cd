have_c_sample = add_languages('c', required: false, native: false)
if have_c_sample
  c_sample = executable('decode-batch', 'decode_batch.c',
    dependencies: api_dep, override_options: 'c_std=c99')
endif
