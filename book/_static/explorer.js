// The explorer. It only looks up and draws the values in EXPLORER, which the library computed.
(() => {
  const root = document.getElementById("explorer");
  const form = root.querySelector("form");
  const percent = (share) => `${(100 * share).toFixed(0)}%`;
  const shapes = { "two-point": "equal", gaussian: "Gaussian" };
  const sliders = [
    { name: "delta", label: "Samples per predictor, δ", values: EXPLORER.grid.delta, start: 1 },
    { name: "sparsity", label: "Share of signals, s", values: EXPLORER.grid.sparsity, start: 0.05 },
    { name: "kappa2", label: "Signal strength, κ²", values: EXPLORER.grid.kappa2, start: 4 },
    { name: "signal", label: "Sizes of the effects", values: EXPLORER.grid.signal, start: "two-point" },
    { name: "fdr", label: "Level, q", values: EXPLORER.levels, start: 0.1 },
    { name: "features", label: "Predictors, p", values: [200, 500, 1000, 2000, 5000, 10000], start: 1000 },
    { name: "power", label: "Power wanted", values: EXPLORER.powers, start: 0.8 },
  ];
  form.innerHTML = sliders
    .map(
      ({ name, label, values, start }) => `<label>${label} <b id="${name}-value"></b>
        <input type="range" name="${name}" max="${values.length - 1}" value="${values.indexOf(start)}"></label>`,
    )
    .join("");

  const stop = (name) => Number(form.elements[name].value);
  // Entries are listed with the grid's last key changing fastest.
  const position = (grid) => Object.entries(grid).reduce((at, [name, { length }]) => at * length + stop(name), 0);
  const x = (tpp) => 48 + 340 * tpp;
  const y = (fdp) => 256 - 246 * fdp;
  const line = (kind, tpp, fdp) =>
    `<polyline class="${kind}" points="${tpp.map((value, i) => `${x(value)},${y(fdp[i])}`).join(" ")}"/>`;
  const axes =
    [0, 0.2, 0.4, 0.6, 0.8, 1]
      .map(
        (tick) => `${line("grid", [0, 1], [tick, tick])}${line("grid", [tick, tick], [0, 1])}
          <text x="${x(tick)}" y="274">${tick}</text><text x="32" y="${y(tick) + 4}">${tick}</text>`,
      )
      .join("") +
    `<text x="218" y="294">true positive proportion</text>
     <text transform="translate(12 133) rotate(-90)">false discovery proportion</text>`;

  function draw() {
    for (const { name, values } of sliders) {
      const shown = shapes[values[stop(name)]] ?? values[stop(name)];
      document.getElementById(`${name}-value`).textContent = shown;
      form.elements[name].setAttribute("aria-valuetext", shown);
    }
    const model = EXPLORER.models[position(EXPLORER.grid)];
    const level = EXPLORER.levels[stop("fdr")];
    let marks = axes + line("level", [0, 1], [level, level]);
    for (const method of ["lasso", "knockoff"]) {
      const power = model[method].power[stop("fdr")];
      marks += line(method, model[method].tpp, model[method].fdp);
      marks += `<circle class="${method}" cx="${x(power)}" cy="${y(level)}" r="4"/>`;
      document.getElementById(`${method}-power`).textContent = percent(power);
    }
    marks += line("estimated", model.knockoff.tpp, model.knockoff.level); // last, or the dashes hide it
    root.querySelector("svg").innerHTML = marks;
    describeStudy(Object.fromEntries(sliders.map(({ name, values }) => [name, values[stop(name)]])));
  }

  function describeStudy({ delta, sparsity, kappa2, signal, fdr, features, power }) {
    const count = (value) => Number(value.toPrecision(3)).toLocaleString("en");
    const signals = Math.round(sparsity * features);
    const needed = EXPLORER.needed[position(EXPLORER.grid) % EXPLORER.needed.length][stop("fdr")][stop("power")];
    const tooFew = signals * power * fdr < 1;
    let answer = `need about <output>${count(needed * features)}</output> samples.`;
    if (needed === null) answer = "need more than 100 samples per predictor.";
    if (tooFew) answer = `would have to make under ${Math.ceil(1 / fdr)} discoveries, which at this level they cannot.`;
    document.getElementById("sample-size").innerHTML = `This study has ${count(delta * features)} samples and
      ${count(signals)} signals. To find ${percent(power)} of them, knockoffs ${answer}`;
    document.getElementById("command").textContent =
      `logitfdr plan --features ${features} --signals ${signals} --kappa2 ${kappa2} --signal ${signal} ` +
      `--fdr ${fdr} --power ${power}`;
  }

  form.addEventListener("input", draw);
  draw();
})();
