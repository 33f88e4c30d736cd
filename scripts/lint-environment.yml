# What `./run lint` installs into .env/. Pinned, since each release formats and warns differently.
name: gst-cudaintra-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-format=22.1
  - clang-tools=22.1
  - clang-22  # the headers that clang-tidy needs, such as stddef.h
  - ruff
  - shellcheck
