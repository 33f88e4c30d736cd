# shellcheck shell=bash
# Configures and builds what each command of `./run` needs. Sourced after environment.sh.

: "${root:?}" "${build:?}" "${state:?}"
jobs=${CUDAINTRA_JOBS:-$(nproc)}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" && return 1; }
}

# configure FOLDER [OPTION...]: a configured folder keeps its options, unless the checkout has
# moved or GStreamer has changed.
configure() {
  local folder=$1 wanted
  local stamp=$folder/configured-for
  wanted=$(echo "$root" && pkg-config --variable=prefix gstreamer-1.0 &&
    pkg-config --modversion gstreamer-1.0)
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  say "configuring $folder"
  rm -rf "$folder"/meson-{private,info}
  quietly meson setup "$folder" "$root" "${@:2}"
  echo "$wanted" >"$stamp"
}

configure_main() {
  local options
  read -ra options <<<"${CUDAINTRA_MESON_OPTIONS:-}"
  configure "$build" "${options[@]}"
  quietly ninja -C "$build" build.ninja
  [[ -z ${package_python:-} ]] || configure_python
}

# Meson would keep the headers of the Python that an environment had before it was made again.
configure_python() {
  local made=$state/python/made-from stamp=$build/meson-private/python-made-from
  cmp -s "$made" "$stamp" && return
  quietly meson configure --clearcache "$build"
  quietly meson setup --reconfigure "$build" "$root" "-Dpython=$package_python"
  cp "$made" "$stamp"
}

# compile FOLDER [TARGET...]: silent if there is nothing to do.
compile() {
  [[ $(ninja -C "$1" -n "${@:2}" 2>&1) == *"no work to do"* ]] || ninja -C "$1" -j "$jobs" "${@:2}"
}

build_product() {
  configure_main
  compile "$build" gst/libgstcudaintra.so tools/cudaintra
  export PATH=$build/tools:$PATH
  export GST_PLUGIN_PATH=$build/gst${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}
  # GStreamer reads this one instead, if it is set.
  [[ -z ${GST_PLUGIN_PATH_1_0:-} ]] || GST_PLUGIN_PATH_1_0=$build/gst:$GST_PLUGIN_PATH_1_0
  export GST_REGISTRY=${GST_REGISTRY:-$build/registry.bin}
}

build_python() {
  build_product
  compile "$build" python-package
  export PYTHONPATH=$build/python${PYTHONPATH:+:$PYTHONPATH}
}

build_demo() {
  build_product
  compile "$build" samples/demo
}

build_main() {
  configure_main
  compile "$build"
}

# clang-tidy reads them.
build_generated_sources() {
  configure_main
  [[ ! -d $build/tests/support ]] || compile "$build" tests/support/cases.inc
}

build_tests() {
  build_main
  configure "$build-sanitize" -Dcuda=disabled -Dgstreamer=disabled -Dtests=enabled \
    -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 -Dunity=on -Dunity_size=20 \
    "-Dcpp_args=-g1 -fno-sanitize-recover=all"
  compile "$build-sanitize"
}

build_benchmark() {
  configure_main
  if [[ ! -f $state/nvjpeg2k/nvjpeg2k.pc ]] && fetch_nvjpeg2k; then
    quietly meson setup --reconfigure "$build" "$root"
  fi
  build_product
  compile "$build" bench-programs
}

build_fuzzer() {
  configure_main
  compile "$build" tests/fuzz/frame-seeds tests/fuzz/mxf-seeds
  make_conda_env "$root/scripts/fuzz-environment.yml" "$state/fuzz"
  export ASAN_SYMBOLIZER_PATH=$state/fuzz/bin/llvm-symbolizer-22
  CXX=$state/fuzz/bin/clang++-22 configure "$build-fuzz" -Dfuzz=true -Dcuda=disabled \
    -Dgstreamer=disabled -Dtests=enabled -Db_sanitize=address,undefined -Db_lundef=false \
    -Doptimization=2 -Dwerror=false "-Dcpp_args=-g1 -fno-sanitize-recover=all"
  compile "$build-fuzz" "tests/fuzz/${target:?}"
}
