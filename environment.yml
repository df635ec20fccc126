# From a clone: conda env create -f environment.yml && conda activate logitfdr && logitfdr book
name: logitfdr
channels: [conda-forge]
dependencies:
  - python>=3.11,<3.14
  - distributed>=2024.12
  - ipykernel>=6.29
  - joblib>=1.4
  - jupyter-book>=1.0.4,<2
  - jupytext>=1.16
  - matplotlib-base>=3.9
  - narwhals>=2.10.1
  - numba>=0.61.2
  - numpy>=2.2
  - pandas>=2.2.2
  - papermill>=2.6
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn-base>=0.13.2
  - pip
  - pip:
      - ucimlrepo
      - --editable .[book]
