// Filters and sorts row numbers, and draws one page of them. Users' text only ever goes into
// textContent.
(() => {
  const PAGE_SIZE = 25;
  const { columns: c, questions, labels } = JSON.parse(
    document.getElementById("browser-data").textContent,
  );
  const root = document.getElementById("browser");
  const controls = root.querySelector(".controls");
  const all = (selector) => root.querySelectorAll(selector);
  const every = c.id.map((_, row) => row);

  const missingLast = (values, sign) => (a, b) =>
    (values[a] === null) - (values[b] === null) || sign * (values[a] - values[b]);
  const ORDERS = {
    costliest: missingLast(c.cost, -1),
    cheapest: missingLast(c.cost, 1),
    worst: missingLast(c.agreement, 1),
    file: (a, b) => a - b,
  };
  const SHOWN = {
    all: () => true,
    wrong: (row) => c.agreement[row] !== null && (c.agreement[row] < 1 || spansDiffer(row)),
    test: (row) => c.test[row],
    focus: (row) => c.votes[row] && c.focus[row].includes("1"),
    unanswered: (row) => c.unanswered[row] > 0,
  };

  const spansDiffer = (row) =>
    Boolean(c.spans?.[row] && c.goldSpans[row]) && String(c.spans[row]) !== String(c.goldSpans[row]);
  const hasLabel = (row, label) =>
    [c.goldSpans[row] ?? [], ...c.voters[row].map(([, spans]) => spans)].some((spans) =>
      spans.some((span) => span[2] === label),
    );

  // Without case, and with one shape of quote and dash, as a keyboard types them.
  const folded = (text) =>
    text.normalize().toLowerCase().replace(/[‘’‚‹›`´]/g, "'").replace(/[“”„«»]/g, '"').replace(/[‐‑–—]/g, "-");
  const searchable = [];

  // A typed word such as "don't" or "Köln." is several tokens, so it may run on from a token's start.
  function has(row, term) {
    searchable[row] ??= {
      about: folded(`${c.id[row]} ${questions[c.question[row]]}`),
      tokens: c.tokens[row].map(folded),
    };
    const { about, tokens } = searchable[row];
    const runsOn = (token, index) =>
      term.startsWith(token) && tokens.slice(index, index + term.length).join("").startsWith(term);
    return about.includes(term) || tokens.some((token, at) => token.includes(term) || runsOn(token, at));
  }

  const sorted = {};
  let rows = [];
  let first = 0;

  function filter() {
    const { search, form, label, low, high, show, order } = Object.fromEntries(new FormData(controls));
    const terms = folded(search).split(/\s+/).filter(Boolean);
    const costFits = (cost) =>
      (!low && !high) || (cost !== null && cost >= Number(low) && cost <= Number(high || 1));
    sorted[order] ??= [...every].sort(ORDERS[order]);
    rows = sorted[order].filter(
      (row) =>
        (!form || c.form[row] === form) &&
        (!label || hasLabel(row, Number(label))) &&
        costFits(c.cost[row]) &&
        SHOWN[show](row) &&
        terms.every((term) => has(row, term)),
    );
    first = 0;
    draw();
  }

  function element(tag, className, ...children) {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  }

  function word(row, index) {
    const [marking, votes] = [c.marking[row][index], c.votes[row]];
    const node = element("span", "word", c.tokens[row][index]);
    node.classList.toggle("focus", votes > 0 && c.focus[row][index] === "1");
    node.classList.toggle("gold", c.gold[row]?.[index] === "1");
    node.classList.toggle("tied", votes > 0 && c.tied[row]?.[index] === "1");
    node.style.setProperty("--share", votes ? marking / votes : 0);
    node.title = `${marking} of ${votes} votes`;
    node.dataset.count = `${marking}/${votes}`;
    // A phone has no pointer to rest on a word.
    node.addEventListener("click", () => node.classList.toggle("counted"));
    return node;
  }

  // Brackets and names tell the spans apart, so colour is never the only sign of a label.
  function withSpans(row, spans) {
    const coloured = (node, label) => {
      node.style.setProperty("--hue", (200 + label * 137.5) % 360);
      return node;
    };
    const outermostFirst = [...spans].sort((a, b) => a[0] - b[0] || b[1] - a[1]);
    const parts = c.tokens[row].map((token) => ({ opening: [], node: token, closing: [] }));
    for (const [start, end, label] of outermostFirst) {
      parts[start].opening.push(coloured(element("span", "edge", "["), label));
      const name = element("span", "edge", "]", element("bdi", "name", labels[label]));
      parts[end - 1].closing.unshift(coloured(name, label));
      for (let index = start; index < end; index += 1) {
        parts[index].node = coloured(element("span", "inside", c.tokens[row][index]), label);
      }
    }
    const nodes = parts.flatMap(({ opening, node, closing }) => [...opening, node, ...closing, " "]);
    return element("div", "words", ...nodes);
  }

  function named(name, words) {
    return element("div", "version", element("div", "small", name), words);
  }

  function versions(row) {
    const others = element("details", "", element("summary", "small", "Each annotator's spans"));
    const fill = () => others.append(...c.voters[row].map(([name, spans]) => named(name, withSpans(row, spans))));
    others.addEventListener("toggle", fill, { once: true });
    return [
      c.spans[row] ? withSpans(row, c.spans[row]) : plainWords(row),
      spansDiffer(row) && named("gold", withSpans(row, c.goldSpans[row])),
      c.voters[row].length > 0 && others,
    ].filter(Boolean);
  }

  function plainWords(row) {
    return element("div", "words", ...c.tokens[row].flatMap((_, index) => [word(row, index), " "]));
  }

  function againstGold(row) {
    if (c.spans?.[row] && c.goldSpans[row]) return spansDiffer(row) ? "differs from gold" : "as gold";
    const ties = c.tied[row] ? ", with ties counted half" : "";
    return `${Math.floor(100 * c.agreement[row] + 1e-6)}% as gold${ties}`;
  }

  function sentence(row) {
    const cost = c.cost[row] === null ? "no cost" : `cost ${c.cost[row].toFixed(2)}`;
    const facts = [
      `${c.votes[row]} ${c.votes[row] === 1 ? "vote" : "votes"}`,
      c.unanswered[row] && `${c.unanswered[row]} not answered`,
      c.agreement[row] !== null && againstGold(row),
      c.goldUnanswered[row] && "gold: not answered",
      c.test[row] && "test item",
    ];
    const lines = facts.filter(Boolean).map((fact) => element("div", "small", fact));
    return element(
      "li",
      "",
      element("div", "", element("div", "cost", cost), ...lines),
      element(
        "div",
        "",
        element("div", "question", questions[c.question[row]]),
        ...(labels.length ? versions(row) : [plainWords(row)]),
        element("div", "small", `${c.id[row]} · ${c.form[row]}`),
      ),
    );
  }

  function draw() {
    const page = rows.slice(first, first + PAGE_SIZE);
    const number = (value) => value.toLocaleString("en");
    root.querySelector(".sentences").replaceChildren(...page.map(sentence));
    const position = rows.length
      ? `${number(first + 1)} to ${number(first + page.length)} of ${number(rows.length)}`
      : "No sentence matches.";
    for (const node of all(".position, .position-again")) node.textContent = position;
    for (const button of all("[name=previous]")) button.disabled = first === 0;
    for (const button of all("[name=next]")) button.disabled = first + PAGE_SIZE >= rows.length;
  }

  function turn(pages) {
    first += pages * PAGE_SIZE;
    draw();
    if (root.getBoundingClientRect().top < 0) root.scrollIntoView();
  }

  controls.addEventListener("input", filter);
  controls.addEventListener("submit", (event) => event.preventDefault());
  for (const button of all("[name=previous]")) button.addEventListener("click", () => turn(-1));
  for (const button of all("[name=next]")) button.addEventListener("click", () => turn(1));
  // After Back, the browser refills the form later than this script runs, and sends no event for it.
  addEventListener("pageshow", (event) => event.persisted || setTimeout(filter));
  filter();
})();
