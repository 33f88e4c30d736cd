# What `./run fuzz` installs into .env/: a compiler that has libFuzzer.
name: gst-cudaintra-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22
  - compiler-rt22
  - llvm-tools-22  # names functions in reports
