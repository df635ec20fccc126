# From a clone: conda env create -f environment.yml && conda activate logitfdr && logitfdr book
name: logitfdr
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - distributed
  - ipykernel
  - joblib>=1.4
  - jupyter-book>=1.0.4,<2
  - jupytext
  - matplotlib-base>=3.9
  - narwhals>=1.30
  - numba
  - numpy>=2.2
  - pandas>=2.2
  - papermill>=2.6
  - scikit-learn>=1.6
  - scipy
  - seaborn-base
  - pip
  - pip:
      - ucimlrepo
      - --editable .[book]
