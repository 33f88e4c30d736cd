python_core = python.extension_module('_core',
  dependencies: [python_core_dep, cuda_dep],
  install: get_option('wheel'),
  install_rpath: dependency_rpath,
  subdir: 'cudaintra',
)

python_sources = files(
  '__init__.py', '_arrays.py', '_batch.py', '_chunks.py', '_core.pyi', '_decoder.py', '_encoder.py',
  '_engine.py', '_errors.py', '_frames.py', '_image.py', '_options.py', '_sources.py', '_state.py',
  '_workers.py', 'cluster.py', 'numcodecs.py', 'py.typed', 'pydicom.py', 'tifffile.py', 'zarr.py',
)
if get_option('wheel')
  python.install_sources(python_sources, subdir: 'cudaintra')
else
  # So the build folder holds a package that can be imported.
  python_package = [python_core]
  foreach source : python_sources
    python_package += fs.copyfile(source)
  endforeach
  alias_target('python-package', python_package)
endif
