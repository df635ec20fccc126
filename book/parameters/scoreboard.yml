quick: {matrix: counts, methods: auto, replications: 2}
rare-cases: {matrix: binary, truth: rare, methods: "auto,debiased", fdr: 0.2, replications: 20}
