# For a cluster: more seeds and folds, wider grids, longer training.

name: thorough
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
seeds: 20
epochs: 60
folds: 10
grids:
  backprop:
    learning_rate: &rates [0.04, 0.02, 0.01, 0.005, 0.0025]
  weight_decay:
    learning_rate: *rates
    gamma: [3.0e-2, 1.0e-2, 3.0e-3, 1.0e-3, 3.0e-4, 1.0e-4, 1.0e-5]
  double_backprop:
    learning_rate: *rates
    strength: [3.0, 1.0, 0.3, 0.1, 0.03]
  smoothing:
    learning_rate: *rates
    sigma: [1.5, 1.25, 1.0, 0.75, 0.5, 0.35]
  local_srm:
    neighbours: [600, 400, 300, 200, 100, 50, 25]
    decay: [3.0, 1.0, 0.3, 0.2, 0.1, 0.05, 0.03, 0.01]
  local_srm_pointwise:
    neighbours: [400, 200, 100]
    decay: [0.1, 0.03, 0.01]
    criterion: [bound, scaled_bound, leave_one_out, weighted_leave_one_out]
  knn:
    neighbours: [15, 11, 9, 7, 5, 4, 3, 2, 1]
  nadaraya_watson:
    width: [4, 3.5, 3, 2.5, 2, 1.5, 1, 0.5]
  max_margin:
    C: [1, 3, 10, 30, 100]
    gamma: [0.002, 0.004, 0.006, 0.008, 0.012, 0.016]
  modern_cnn:
    learning_rate: [0.04, 0.02, 0.01]
    channels: [32, 48]
    distortion: [1.8, 1.4, 1.0]
  modern_local:
    neighbours: [400, 200, 100, 50, 25]
    decay: [10.0, 3.0, 1.0, 0.3, 0.1, 0.03]
  tangent_distance: &vote
    neighbours: [400, 200, 100]
    power: [8, 12, 16, 24]
    sigma: [0.9, 0.75, 0.6, 0.45]
  deformation: *vote
