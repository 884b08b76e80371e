# The oldest version of everything that pyproject.toml admits. CI runs the core's tests in it.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.10
  - pytorch=2.3.0=cpu_generic*
  - pip
  - pip:
      - pytest
      - hypothesis
      - selenium
      # ./run adds those of pyproject.toml, but for: dionysus torch
