# What `./run` installs into .env/ when the system's GStreamer is older than 1.24.
# The C++ compiler and nvcc come from the system.
name: gst-cudaintra
channels:
  - conda-forge
  - nodefaults
dependencies:
  - meson
  - ninja
  - pkg-config
  - gstreamer=1.28
  - gst-plugins-base=1.28
  - gst-plugins-good=1.28
  - gst-plugins-bad=1.28
  - glib
  - lcms2
  - openssl
  - pugixml
  # For the command.
  - cli11
  - libpng
  - libtiff
  - nlohmann_json
  # Named by GStreamer's pkg-config files.
  - expat
  - libdrm
  - libegl-devel
  - libgl-devel
  - xorg-xorgproto
  - zlib
  # For the tests and the benchmark only.
  - gtest
  - openjpeg
  - openjph
  - jxrlib
  - xz
  - numpy
  - pillow
  - pip
