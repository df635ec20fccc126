"""From a file to the data that `select` takes: cells, then the layout, then what each column means.

One rule holds throughout. Where two readings of a column are likely and give different results, nothing is
guessed: the column gets a `doubt`, and one message lists them all with the options that settle them.
"""
