quick: {features: 200, signals: 20, strengths: [2, 5], splits: 10, replications: 30}
loose-level: {features: 500, signals: 15, strengths: [1.5, 3, 6], splits: 20, fdr: 0.3, replications: 100}
