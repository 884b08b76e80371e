# The reference that tests and benchmarks compare against. It cannot share ParaView's VTK.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.9
  - topologytoolkit=0.9.9
