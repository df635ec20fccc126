// Formulas and tables are made to fit the screen. Whatever still does not fit says that it scrolls.
// The site and the report of `logitfdr run` both load this.
(() => {
  const LEAST_FORMULA = 0.65; // of its size: a subscript is then 8 pixels high
  const LEAST_BESIDE_NUMBER = 0.9;
  const LEAST_TABLE = 0.8;

  // The parts of a formula that \qquad separates, outside any group or environment.
  function clauses(tex) {
    const parts = [""];
    let depth = 0;
    for (const token of tex.match(/\\[A-Za-z]+|\\.|[^]/g)) {
      if (["{", "\\left", "\\begin"].includes(token)) depth++;
      if (["}", "\\right", "\\end"].includes(token)) depth--;
      if (token === "\\qquad" && depth === 0) parts.push("");
      else parts[parts.length - 1] += token;
    }
    return parts;
  }

  // A function that shows the formula as written, or else a clause to a line, and at the largest size that fits.
  function formulaFitter(item) {
    const box = item.typesetRoot;
    const block = box.parentElement;
    const forms = [box.querySelector("svg")];
    const parts = clauses(item.math);
    if (parts.length > 1 && !item.math.includes("\\tag")) {
      forms.push(MathJax.tex2svg(`\\begin{gathered}${parts.join("\\\\[0.5ex]")}\\end{gathered}`).querySelector("svg"));
    }

    // MathJax gives sizes in ex, which a font rounds differently at each zoom. So they are fixed in pixels.
    const ex = item.metrics.ex;
    const widths = forms.map((form) => {
      const tagged = Boolean(form.style.minWidth); // it then fills its line, and states its width as a minimum
      const width = ex * parseFloat(form.style.minWidth || form.getAttribute("width"));
      form.style[tagged ? "minWidth" : "width"] = `${width}px`;
      form.style.height = `${ex * parseFloat(form.getAttribute("height"))}px`;
      return width;
    });

    function shareThatFits(which) {
      box.querySelector("svg").replaceWith(forms[which]);
      return Math.min(1, (box.clientWidth - 4) / widths[which]);
    }

    return () => {
      block.classList.remove("number-below");
      let share = shareThatFits(0);
      if (share < LEAST_BESIDE_NUMBER) share = shareThatFits(forms.length - 1);
      if (share < LEAST_BESIDE_NUMBER) {
        block.classList.add("number-below");
        share = shareThatFits(forms.length - 1);
      }
      box.querySelector("svg").style.zoom = Math.max(share, LEAST_FORMULA);
    };
  }

  function tableFitter(box) {
    const table = box.querySelector("table");
    return () => {
      table.style.zoom = "";
      const share = box.clientWidth / (box.scrollWidth + 4);
      if (box.scrollWidth > box.clientWidth && share >= LEAST_TABLE) table.style.zoom = share;
    };
  }

  // Fit the box now and whenever its width changes, as it does when it is unfolded or the phone is turned.
  function watch(box, block, fit = () => {}) {
    const sign = document.createElement("p");
    sign.className = "scroll-sign";
    sign.textContent = "Scroll sideways for the rest →";
    let fitted = null;

    function update() {
      if (block.clientWidth === fitted) return;
      fitted = block.clientWidth;
      if (fitted) fit();
      if (box.scrollWidth > box.clientWidth + 1) block.before(sign);
      else sign.remove();
    }

    update();
    new ResizeObserver(() => requestAnimationFrame(update)).observe(block);
  }

  window.addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    for (const item of window.MathJax?.startup?.document.math ?? []) {
      if (item.display) watch(item.typesetRoot, item.typesetRoot.parentElement, formulaFitter(item));
    }
    for (const box of document.querySelectorAll("div:has(> table)")) watch(box, box, tableFitter(box));
    for (const box of document.querySelectorAll("pre, picture")) watch(box, box.closest("div.highlight") ?? box);
    // All of this has moved the place that the address points to.
    if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
      document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
    }
    document.documentElement.dataset.fitted = "";
  });

  // The theme leaves a drawer open after a choice that stays on the page.
  document.addEventListener("click", (event) => event.target.closest("dialog a[href]")?.closest("dialog").close());
})();
