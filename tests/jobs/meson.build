test('jobs',
  executable('jobs_test', 'file_hashes_test.cpp', 'verifier_test.cpp',
    jobs_processor_source,
    dependencies: [jobs_dep, mxf_writer_dep, thread_faults_dep], override_options: test_options),
  suite: 'sanitize', timeout: 120)
