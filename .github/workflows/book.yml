name: Test, build and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  book:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: bash .ci/run
      - name: Validate CITATION.cff
        run: .venv/bin/uv tool run cffconvert --validate
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python -m pip install --constraint constraints.txt --editable ".[book,test]"
      - run: python -m pytest -q lib tests/test_studies.py
      - run: logitfdr run equations --set quick --out equations.html

  publish:
    if: github.event_name == 'push'
    needs: [book, other-systems]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
