format: jb-book
root: book/index
parts:
  - caption: Start here
    chapters:
      - file: book/own-data
  - caption: What explains accuracy?
    numbered: 1
    chapters:
      - file: notebooks/01_data
      - file: notebooks/02_stays
      - file: notebooks/03_sequences
      - file: notebooks/04_entropy
      - file: notebooks/05_predictions
      - file: notebooks/06_metrics
      - file: notebooks/07_regression
