# The default run: what the paper and the lecture notes describe.
# README.md in this folder explains every key.

dataset: usps
train: null
test: null
pixel_range: null
label_column: null
groups: null
transpose: none
check_images: true
split: official
train_size: null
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
committee_members: [modern_cnn, tangent_distance, deformation]
baseline: backprop
studies: [convergence, capacity, structures, local, rejection]
study_size: full

seeds: 5
epochs: 30
folds: 3
device: auto
tracking_uri: null
upload_data: false

# Each method's default candidates are in its file, in src/usps_srm/methods/. To change some:
#   grids:
#     smoothing: {sigma: [1.0, 0.5], gamma: [0, 1.0e-4]}
grids: {}
own_methods: {}
continues: {}
conditions: []
