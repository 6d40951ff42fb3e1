// Plotly draws the charts. Each has its figures as text, and a table whose names filter too.

const [MOST_BARS, MOST_WORST, MOST_NUMBERS, FEWEST_POSTS] = [20, 8, 400, 5];
const PRINTED_WIDTH = 640;
let isPrinting = false;

// Plotly reads some tags and entities in its labels.
const label = (text, most) =>
  shortened(text, most).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const widthOf = (place) => (isPrinting ? PRINTED_WIDTH : place.clientWidth);
const isLit = (key, code) => view.chosen.get(key)?.includes(code) ?? true;
const ticks = (names) => ({ tickvals: [...names.keys()], ticktext: names });

function draw(place, traces, { height, onclick, ...layout }) {
  const colour = getComputedStyle(place).color;
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: "#8883", ticks: "" };
  for (const name of ["xaxis", "yaxis", "yaxis2"]) layout[name] = { ...axis, ...layout[name] };
  const look = {
    width: widthOf(place),
    height,
    font: { color: colour, size: 12, family: "system-ui, sans-serif" },
    margin: { l: 4, r: 4, t: 6, b: 4, pad: 4 },
    paper_bgcolor: "#0000",
    plot_bgcolor: "#0000",
    showlegend: false,
  };
  const shown = traces.map((own) => ({ hoverinfo: "none", ...own }));
  Plotly.react(place, shown, { ...look, ...layout }, { displayModeBar: false });
  place.removeAllListeners("plotly_click");
  place.on("plotly_click", ({ points }) => onclick(points[0]));
}

const whiskers = (rows) => ({
  array: rows.map((row) => row.high - row.value),
  arrayminus: rows.map((row) => row.value - row.low),
  color: getComputedStyle(document.body).color,
  thickness: 1,
  width: 3,
});

function barsOf(key, rows, colour) {
  const opacity = rows.map((row) => (isLit(key, row.code) ? 1 : 0.25));
  return { type: "bar", marker: { color: rows.map((row) => row.colour ?? colour), opacity } };
}

// A bar for each row, which has a name, a code, a count and an estimate.
function drawRows(place, key, rows, { colour, written }) {
  const isNarrow = widthOf(place) < 560;
  const interval = (row) => (isNarrow ? "" : ` (${written(row.low)} to ${written(row.high)})`);
  const figures = (row) => `<b>${label(written(row.value), 20)}</b>${label(interval(row), 40)} · ${row.count}`;
  const range = [rows.length - 0.5, -0.5];
  const [x, y] = [rows.map((row) => row.value), [...rows.keys()]];
  const bars = { ...barsOf(key, rows, colour), orientation: "h", x, y, error_x: whiskers(rows) };
  draw(place, [bars, { type: "bar", orientation: "h", x: [], y: [], yaxis: "y2" }], {
    height: 30 * rows.length + 20,
    hovermode: "y",
    xaxis: { visible: false },
    yaxis: { ...ticks(rows.map((row) => label(row.name, isNarrow ? 14 : 32))), range, showgrid: false },
    yaxis2: { ...ticks(rows.map(figures)), range, showgrid: false, overlaying: "y", side: "right" },
    onclick: ({ pointIndex }) => choose({ [key]: [rows[pointIndex].code] }),
  });
}

function showNumbers(section, key, rows, { title, written }) {
  const details = section.querySelector("details");
  const cells = (row) => [
    link(shortened(row.name, 80), () => choose({ [key]: [row.code] })),
    number(row.posts),
    written(row.value),
    `${written(row.low)} to ${written(row.high)}`,
  ];
  const fill = () => {
    const heads = [facets[key].title, "posts", title, "95% interval"];
    const rest = rows.length > MOST_NUMBERS ? `These are ${MOST_NUMBERS} of ${number(rows.length)}.` : "";
    details.lastElementChild.replaceChildren(table(heads, rows.slice(0, MOST_NUMBERS).map(cells)), rest);
  };
  details.ontoggle = fill;
  if (details.open) fill();
}

function estimated(key, mask, { weights, estimate }) {
  const rows = tally(facets[key], both(mask, data.scored), weights).filter((row) => row.posts);
  return rows.map((row) => ({ ...row, ...estimate(row), count: counted(row.posts, "post") }));
}

// The share that each value has of the chosen posts.
function drawShares(section, key, select, colours = []) {
  const mask = both(select(key), data.scored);
  const posts = total(mask);
  const rows = tally(facets[key], mask, data.scored).map((row) => ({
    ...row,
    ...shareOf({ sum: row.posts, posts: posts || 1 }),
    count: counted(row.posts, "post"),
    colour: colours[row.code],
  }));
  if (rows.length > 7) rows.sort((one, other) => other.posts - one.posts);
  const look = { title: "share", colour: "#5b7db1", written: percent };
  drawRows(section.querySelector(".chart"), key, rows.slice(0, MOST_BARS), look);
  section.querySelector(".rest").textContent = notDrawn(rows.length - MOST_BARS);
  showNumbers(section, key, rows, look);
}

const notDrawn = (count) => (count > 0 ? `${number(count)} smaller ones are only in the numbers.` : "");

// The largest groups, and any whose share is surely high, so that the worst is never hidden.
function notable(rows) {
  const first = (order, count) => rows.toSorted(order).slice(0, count);
  if (rows.length <= MOST_BARS + MOST_WORST) return rows;
  const kept = new Set(first((one, other) => other.posts - one.posts, MOST_BARS));
  first((one, other) => other.low - one.low, MOST_WORST).forEach((row) => kept.add(row));
  return [...kept];
}

function drawGroups(section, key, select, shown) {
  const rows = estimated(key, select(key, "answer"), shown);
  const drawn = notable(rows).toSorted((one, other) => other.value - one.value);
  drawRows(section.querySelector(".chart"), key, drawn, shown);
  section.querySelector(".rest").textContent = notDrawn(rows.length - drawn.length);
  showNumbers(section, key, rows, shown);
}

function periodAxis(place, room) {
  const { values } = facets[view.unit];
  const step = Math.ceil(values.length / Math.max((widthOf(place) - room) / 80, 2));
  const tickvals = [...values.keys()].filter((code) => code % step === 0);
  const ticktext = tickvals.map((code) => values[code].replace(/ (\d{4})/, "<br>$1"));
  return { tickvals, ticktext, tickangle: 0, range: [-0.5, values.length - 0.5], showgrid: false };
}

function drawCourse(section, select, shown) {
  const [key, place] = [view.unit, section.querySelector(".chart")];
  const rows = estimated(key, select(key, "answer"), shown);
  const x = rows.map((row) => row.code);
  const hasRoom = widthOf(place) / facets[key].values.length > 34;
  const textOf = (written) => rows.map((row) => (hasRoom ? label(written(row), 20) : ""));
  const above = { type: "scatter", mode: "text", x, textposition: "top center", cliponaxis: false };
  const posts = rows.map((row) => row.posts);
  const traces = [
    { ...barsOf(key, rows, shown.colour), x, y: rows.map((row) => row.value), error_y: whiskers(rows) },
    { ...above, y: rows.map((row) => row.high), text: textOf((row) => shown.written(row.value)) },
    { ...barsOf(key, rows, "#9aa5b8"), x, y: posts, yaxis: "y2" },
    { ...above, y: posts, text: textOf((row) => number(row.posts)), yaxis: "y2" },
  ];
  draw(place, traces, {
    height: 340,
    hovermode: "x",
    xaxis: { ...periodAxis(place, 60), anchor: "y2" },
    yaxis: { domain: [0.3, 0.96], tickformat: shown.isShare ? ".0%" : "", rangemode: "tozero" },
    yaxis2: { domain: [0, 0.16], title: { text: "posts" }, nticks: 2, rangemode: "tozero" },
    onclick: (point) => choose({ [key]: [point.x] }),
  });
  showNumbers(section, key, rows, shown);
}

// A row for each group or topic, and a column for each period.
function drawTogether(section, select, shown) {
  const [key, place] = [view.across, section.querySelector(".chart")];
  const mask = select(key, view.unit, "answer");
  const rows = notable(estimated(key, mask, shown));
  const periods = facets[view.unit].values;
  const cells = rows.map(({ code }) => {
    const own = both(both(mask, data.scored), having(facets[key], [code]));
    return tally(facets[view.unit], own, shown.weights);
  });
  const z = cells.map((row) => row.map((own) => (own.posts >= FEWEST_POSTS ? own.sum / own.posts : null)));
  const hasRoom = (widthOf(place) - 110) / periods.length > 28;
  const text = z.map((row) => row.map((own) => (own === null ? "" : label(shown.written(own), 20))));
  const heat = {
    type: "heatmap",
    z,
    text,
    texttemplate: hasRoom ? "%{text}" : "",
    textfont: { color: "#1b2330", size: 11 },
    colorscale: [[0, "#f7f3ee"], [1, "#f0904a"]],
    showscale: !hasRoom,
    colorbar: { thickness: 8, tickformat: shown.isShare ? ".0%" : "" },
    xgap: hasRoom ? 2 : 0,
    ygap: 2,
  };
  draw(place, [heat], {
    height: 28 * rows.length + 70,
    xaxis: periodAxis(place, 110),
    yaxis: { ...ticks(rows.map((row) => label(row.name, 16))), autorange: "reversed", showgrid: false },
    onclick: ({ x, y }) => choose({ [key]: [rows[y].code], [view.unit]: [x] }),
  });
}
