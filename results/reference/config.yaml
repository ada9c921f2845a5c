dataset: usps
train: null
test: null
pixel_range: null
name: usps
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
studies:
- convergence
- capacity
- structures
- local
- rejection
study_size: full
seeds: 5
epochs: 30
folds: 3
device: auto
grids:
  backprop:
    learning_rate:
    - 0.02
    - 0.01
  weight_decay:
    learning_rate:
    - 0.02
    gamma:
    - 0.01
    - 0.001
    - 0.0001
  double_backprop:
    learning_rate:
    - 0.02
    strength:
    - 1.0
    - 0.3
  smoothing:
    learning_rate:
    - 0.02
    sigma:
    - 1.0
    - 0.75
    - 0.5
  local_srm:
    neighbours:
    - 300
    - 200
    - 100
    decay:
    - 0.1
    - 0.03
    - 0.01
  local_srm_pointwise:
    neighbours:
    - 200
    decay:
    - 0.03
    criterion:
    - bound
    - scaled_bound
    - leave_one_out
    - weighted_leave_one_out
  knn:
    neighbours:
    - 7
    - 5
    - 3
    - 1
  nadaraya_watson:
    width:
    - 3.0
    - 2.0
    - 1.0
  max_margin:
    C:
    - 10.0
    gamma:
    - 0.008
    - 0.012
  modern_cnn:
    learning_rate:
    - 0.02
    channels:
    - 32
    distortion:
    - 1.4
  modern_local:
    neighbours:
    - 200
    - 100
    - 50
    decay:
    - 1.0
    - 0.3
    - 0.1
own_methods: {}
