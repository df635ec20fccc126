"""Reading a table as people have it: cells, then the layout, then columns, then data for `select`."""
