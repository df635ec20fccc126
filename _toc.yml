format: jb-book
root: book/intro
parts:
  - caption: I. The first paper
    numbered: 1
    chapters:
      - file: book/equations
  - caption: III. Manual
    chapters:
      - file: book/bibliography
