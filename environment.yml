# conda env create -f environment.yml && conda activate usps-srm
name: usps-srm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      # snakemake, torch, numpy, pandas, mlflow, pytest and the rest, at the lock file's versions
      - --constraint requirements.lock
      - --editable .[cluster,dev]
