# shellcheck shell=bash
# Finds or installs what the project depends on. Sourced by `./run`.

: "${root:?}"

# Where fetched things go. Conda writes its prefix unquoted into scripts and pkg-config files, so
# a checkout whose path needs quoting keeps them in the user's cache instead.
if [[ $root =~ ^[[:alnum:]/._+-]+$ ]]; then
  state=$root/.env
else
  state=${XDG_CACHE_HOME:-$HOME/.cache}/gst-cudaintra/$(cksum <<<"$root" | cut -d' ' -f1)
fi

apt_packages=(
  g++ meson ninja-build pkg-config liblcms2-dev libssl-dev nlohmann-json3-dev libcli11-dev
  libpugixml-dev libpng-dev libtiff-dev
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libgstreamer-plugins-bad1.0-dev
  gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad
  libgtest-dev libgmock-dev libopenjp2-7-dev libopenjp2-tools xz-utils
  libjxr-dev libjxr-tools python3-dev python3-numpy python3-pil python3-pip python3-venv
)
# Older releases lack these.
optional_apt_packages=(libopenjph-dev openjph-tools)

say() { printf 'run: %s\n' "$*" >&2; }
die() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
  have apt-get || die "please install the equivalents of these Debian packages: $*"
  say "installing $*"
  [[ -n ${apt_is_fresh:-} ]] || as_root apt-get update -qq
  apt_is_fresh=1
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

conda_program() { type -P micromamba || type -P mamba || type -P conda; }

# make_conda_env FILE PREFIX: does nothing if PREFIX was made there from the same FILE.
make_conda_env() {
  local file=$1 prefix=$2 conda
  local stamp=$prefix/made-from wanted
  wanted=$(echo "$prefix" && cat "$file")
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  conda=$(conda_program) || die "$prefix is out of date: install micromamba, or delete that folder"
  say "installing ${file#"$root"/} into $prefix"
  rm -rf "$prefix"
  if [[ $conda == */micromamba ]]; then
    "$conda" create --yes --quiet --prefix "$prefix" --file "$file"
  else
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$conda" env create --quiet --prefix "$prefix" --file "$file"
  fi
  echo "$wanted" >"$stamp"
}

# No LD_LIBRARY_PATH, which would force conda's libraries on the system's programs. Conda's
# programs and ours find them by their run paths.
use_conda_packages() {
  local prefix=$state/main
  have "${CXX:-c++}" || [[ -n ${CXX:-} ]] || apt_install g++
  make_conda_env "$root/environment.yml" "$prefix"
  export PATH=$prefix/bin:$PATH
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  # Keeps out the plugins of the system's older GStreamer.
  export GST_PLUGIN_SYSTEM_PATH_1_0=$prefix/lib/gstreamer-1.0
}

system_can_build() {
  have meson && have ninja && have gst-launch-1.0 && { have c++ || [[ -n ${CXX:-} ]]; } &&
    pkg-config --exists gstreamer-{app,video,check}-1.0 gtest libopenjp2 libcrypto \
      pugixml nlohmann_json CLI11 libpng libtiff-4 2>/dev/null
}

use_system_packages() {
  local package
  system_can_build && return
  apt_install "${apt_packages[@]}"
  for package in "${optional_apt_packages[@]}"; do
    if apt-cache show "$package" &>/dev/null; then apt_install "$package"; fi
  done
}

use_dependencies() {
  if pkg-config --atleast-version=1.24 gstreamer-1.0 2>/dev/null; then
    use_system_packages
  elif [[ -d $state/main ]] || conda_program >/dev/null; then
    use_conda_packages
  else
    use_system_packages
  fi
  export PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$state/nvjpeg2k
}

# Without conda the linters are the user's own, and lint.py checks their versions.
use_linters() {
  if [[ -d $state/lint ]] || conda_program >/dev/null; then
    make_conda_env "$root/scripts/lint-environment.yml" "$state/lint"
    export PATH=$state/lint/bin:$PATH
  fi
}

# FFmpeg and gst-libav. These are hundreds of megabytes that only the tests and some pipelines need.
use_ffmpeg() {
  if [[ ${GST_PLUGIN_SYSTEM_PATH_1_0:-} == "$state"/* ]]; then
    make_conda_env "$root/scripts/test-environment.yml" "$state/test"
    export PATH=$PATH:$state/test/bin
    # The other plugins there belong to another copy of GStreamer. This one finds its libraries in
    # the folder above its own.
    local plugins=$state/test/lib/libav-alone
    mkdir -p "$plugins"
    ln -sf ../gstreamer-1.0/libgstlibav.so "$plugins/"
    GST_PLUGIN_SYSTEM_PATH_1_0+=:$plugins
  elif ! have ffmpeg || ! gst-inspect-1.0 --exists avenc_ffv1; then
    apt_install ffmpeg gstreamer1.0-libav
  fi
}

# The Python package's build tools, and the packages that it is tested against.
use_python() {
  local folder=$state/python list=$root/scripts/python-requirements.txt wanted
  wanted=$(echo "$folder" && type -P python3 && python3 --version && cat "$list")
  if [[ ! -f $folder/made-from || $(<"$folder/made-from") != "$wanted" ]]; then
    say "installing ${list#"$root"/} into $folder"
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --requirement "$list"
    echo "$wanted" >"$folder/made-from"
  fi
  # shellcheck disable=SC2034 # for build.sh and `run`
  package_python=$folder/bin/python
}

nvcc_major_version() {
  PATH=$PATH:/usr/local/cuda/bin nvcc --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p'
}

# Fetches the benchmark's GPU peer and describes it to pkg-config. Fails if it cannot be had.
fetch_nvjpeg2k() {
  local folder=$state/nvjpeg2k cuda header library
  cuda=$(nvcc_major_version) || return
  say "fetching nvJPEG2000, the benchmark's GPU peer"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --upgrade \
    --target "$folder" "nvidia-nvjpeg2k-cu$cuda" || return
  header=$(find "$folder" -name nvjpeg2k.h -print -quit)
  library=$(find "$folder" -name 'libnvjpeg2k.so.*' -print -quit)
  ln -sf "${library##*/}" "${library%/*}/libnvjpeg2k.so"
  cat >"$folder/nvjpeg2k.pc" <<PC
Name: nvjpeg2k
Description: nvJPEG2000 from PyPI
Version: 0
Cflags: -I${header%/*}
Libs: -L${library%/*} -lnvjpeg2k
PC
}
