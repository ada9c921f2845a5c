# Every method and study, small: a check that all works. Its error rates mean little.

name: quick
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
study_size: small
seeds: 2
epochs: 2
folds: 2
grids:
  backprop: {learning_rate: [0.02]}
  weight_decay: {learning_rate: [0.02], gamma: [1.0e-3, 1.0e-4]}
  double_backprop: {learning_rate: [0.02], strength: [0.3]}
  smoothing: {learning_rate: [0.02], sigma: [0.75]}
  local_srm: {neighbours: [50, 25], decay: [0.1]}
  local_srm_pointwise: {neighbours: [32]}
  knn: {neighbours: [3, 1]}
  nadaraya_watson: {width: [3]}
  max_margin: {gamma: [0.008]}
  modern_cnn: {channels: [8]}
  modern_local: {neighbours: [50, 25], decay: [0.1]}
  tangent_distance: {neighbours: [10]}
  deformation: {neighbours: [10]}
