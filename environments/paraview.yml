# What ./run builds: ParaView, torch, every optional extra and the development tools.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - paraview=5.11.0
  - libexpat<2.6 # With a newer one, this ParaView reads ordinary .vti files as empty.
  - numpy<2.3 # A newer one breaks its query selections and calculators.
  - h5py # pip's builds of these two would load a second HDF5 library.
  - netcdf4
  - pip
  - pip:
      - numpy<2 # So that pip keeps the one that ParaView was built with.
      - torch==2.13.0
      - cmake
      - pytest
      - pytest-xdist
      - hypothesis
      - selenium
      - ruff==0.17.8
      - mypy==2.5.0
      # ./run adds those of pyproject.toml, but for: h5py netCDF4 numpy torch vtk
