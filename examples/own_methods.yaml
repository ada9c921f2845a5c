own_methods:
  forest:
    sklearn: sklearn.ensemble.RandomForestClassifier
    grid:
      n_estimators: [50]
      max_features: [8, 16]
  small_mlp:
    torch: examples/small_mlp.py:SmallMlp
    grid:
      hidden: [32, 128]
      learning_rate: [3e-3]
  sparse:
    penalty: examples/penalties.py:sparse_features
    grid:
      weight: [0.1]
  svm_on_features:
    sklearn: sklearn.svm.SVC
    features: backprop
