format: jb-book
root: book/intro
parts:
  - caption: I. The first paper
    numbered: 1
    chapters:
      - file: book/equations
      - file: book/tuning
      - file: book/tradeoff
      - file: book/knockoffs
      - file: book/wisconsin
      - file: book/extensions
      - file: book/existence
      - file: book/estimation
  - caption: III. Manual
    chapters:
      - file: book/explorer
      - file: book/notation
      - file: book/rerunning
      - file: book/coming-from
      - file: book/api
      - file: book/provenance
      - file: book/citing
      - file: book/changelog
      - file: book/bibliography
