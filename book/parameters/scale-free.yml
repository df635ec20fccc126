quick: {features: 100, signals: 20, spreads: [1, 5], replications: 40}
very-strong: {features: 200, signals: 80, strength: 20, spreads: [1, 3, 30], fdr: 0.2, replications: 100}
