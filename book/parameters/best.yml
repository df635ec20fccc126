quick: {features: 200, replications: 3, default_replications: 2}
rare-cases: {signal: gaussian, delta: 5, prevalence: 0.2, features: 200, replications: 10, default_replications: 4}
