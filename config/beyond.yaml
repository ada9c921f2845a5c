# The default run, and what came after 1991. It reuses the default run's fits.

name: beyond
methods:
  - backprop
  - weight_decay
  - double_backprop
  - smoothing
  - local_srm
  - local_srm_pointwise
  - knn
  - nadaraya_watson
  - max_margin
  - modern_cnn
  - modern_local
  - tangent_distance
  - deformation
  - committee
studies: [convergence, capacity, structures, local, certificates, rejection, record]
