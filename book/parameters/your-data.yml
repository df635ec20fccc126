quick: {fdr: 0.2, method: debiased}
groups: {groups: true}
