# conda env create -f environment.yml && conda activate usps-srm
name: usps-srm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      # snakemake, torch, numpy, pandas, mlflow, pytest and the rest, as pinned in pyproject.toml
      - --editable .[dev]
