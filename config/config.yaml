# The default run. README.md in this folder explains every key.

dataset: usps
train: null
test: null
pixel_range: null
name: null
usps_sources:
  - resources/usps
  - ../shared/usps
  - https://hastie.su.domains/ElemStatLearn/datasets/
  - https://web.stanford.edu/~hastie/ElemStatLearn/datasets/
  - https://raw.githubusercontent.com/tdhock/2023-08-deep-learning/27722edd4db50ad840a2c16bd16e1b9ca608ce4b/data/
  - https://raw.githubusercontent.com/seehuhn/classification/a9c135b68aa76fafe6afbfdd66dd0198665ae3ee/data/data/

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
studies: [convergence, capacity, structures, local, rejection]
study_size: full

seeds: 5
epochs: 30
folds: 3
device: auto
tracking_uri: null

# Every combination is a candidate. A tie goes to the earlier one, so the simpler come first.
grids:
  backprop:
    learning_rate: [0.02, 0.01]
  weight_decay:
    learning_rate: [0.02]
    gamma: [1.0e-2, 1.0e-3, 1.0e-4]
  double_backprop:
    learning_rate: [0.02]
    strength: [1.0, 0.3]
  smoothing:
    learning_rate: [0.02]
    sigma: [1.0, 0.75, 0.5]
  local_srm:
    neighbours: [300, 200, 100]
    decay: [0.1, 0.03, 0.01]
  local_srm_pointwise:
    neighbours: [200]
    decay: [0.03]
    criterion: [bound, scaled_bound, leave_one_out, weighted_leave_one_out]
  knn:
    neighbours: [7, 5, 3, 1]
  nadaraya_watson:
    width: [3, 2, 1]
  max_margin:
    C: [10]
    gamma: [0.008, 0.012]
  modern_cnn:
    learning_rate: [0.02]
    channels: [32]
    distortion: [1.4]
  modern_local:
    neighbours: [200, 100, 50]
    decay: [1.0, 0.3, 0.1]

own_methods: {}
