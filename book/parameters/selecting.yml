quick: {rows: 150, items: 2}
many-rows: {rows: 5000}
