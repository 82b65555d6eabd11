const page = JSON.parse(document.getElementById("data").textContent);
const COLOURS = ["#2f6690", "#f2a541", "#3a9278", "#d1495b", "#8367c7", "#66b3d9", "#a3b845", "#e58fb5", "#8c6a4f", "#8d99a6"];
const GRID = "#eceff2";
const SHOWN_ROWS = 200;

const byId = (id) => document.getElementById(id);
const colour = (i) => COLOURS[i % COLOURS.length];
const clipped = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
// Plotly reads tags, links among them, in any text that it is given.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const brief = (text) => text.replace(/\b\d{1,6}\.\d{10,}\b/g, (digits) => Number(Number(digits).toPrecision(6)));
const number = (value) => value.toLocaleString("en-GB", { maximumFractionDigits: 3 });

function element(tag, properties, children = []) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Every chart is bars: upright over a scale of numbers, or lying beside names.
function draw(place, { labels, series, measure, scale, stacked, keyed, ends = [] }) {
  const lying = !scale;
  const at = lying ? labels.map((_, i) => i) : labels;
  const traces = series.map(([name, values], i) => ({
    type: "bar",
    name: plain(clipped(name, 30)),
    orientation: lying ? "h" : "v",
    x: lying ? values : at,
    y: lying ? at : values,
    marker: { color: keyed ? at.map((j) => colour(Math.min(j, COLOURS.length - 1))) : colour(i) },
    hoverinfo: "text",
    hovertext: values.map((value, j) => `${lying ? plain(labels[j]) : number(labels[j])}<br>${plain(name)}: ${number(value)}`),
  }));
  const totals = at.map((_, j) => series.reduce((sum, [, values]) => sum + values[j], 0));
  const amounts = { title: { text: measure, standoff: 6 }, gridcolor: GRID, zerolinecolor: "#c5ccd4", rangemode: "tozero" };
  if (totals.every((total) => Number.isInteger(total) && total <= 8) && !stacked) amounts.dtick = 1;
  const names = { tickvals: at, ticktext: labels.map((l) => plain(clipped(String(l), 40))), range: [at.length - 0.5, -0.5] };
  const fixed = { automargin: true, fixedrange: true };
  const layout = {
    height: lying ? 80 + 27 * at.length : 270,
    margin: { l: 10, r: 44, t: 10, b: 10 },
    font: { family: "system-ui, sans-serif", size: 12, color: "#3e4c59" },
    barmode: stacked ? "stack" : "group",
    bargap: lying ? 0.3 : 0.1,
    showlegend: traces.length > 1,
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false },
    xaxis: { ...fixed, ...(lying ? amounts : { title: { text: scale, standoff: 6 } }) },
    yaxis: { ...fixed, ...(lying ? { ...names, zeroline: false, showgrid: false, ticklabelstandoff: 8 } : amounts) },
    annotations: ends.map((text, j) => ({ text, x: Math.max(0, totals[j]), y: j, xanchor: "left", xshift: 3, showarrow: false })),
  };
  place.style.height = `${layout.height}px`;
  Plotly.react(place, traces, layout, { displayModeBar: false, responsive: true });
}

function tableRow(name, cells, differences = []) {
  const made = [name, ...cells].map((text) => element("td", { textContent: brief(text), title: text }));
  differences.forEach((d, i) => (made[i + 1].style.background = `rgb(242 165 65 / ${d ? 0.1 + 0.4 * d : 0})`));
  return element("tr", {}, made);
}

let chosen;

function choose(row) {
  chosen = row;
  byId("chosen").textContent = row.name;
  byId("caption").textContent = row.listed.length ? page.caption : "Nothing is listed for this row.";
  byId("bars").hidden = !row.listed.length;
  if (row.listed.length) {
    draw(byId("bars"), {
      labels: row.listed.map((entry) => entry.name),
      series: page.parts.map((part, i) => [part, row.listed.map((entry) => entry.parts[i])]),
      measure: page.measure,
      stacked: true,
      ends: row.listed.map((entry) => entry.total.toFixed(3)),
    });
  }
  byId("values").className = row.cells.length ? "" : "reasons";
  byId("values").replaceChildren(
    element("tr", {}, ["", ...page.columns].map((textContent) => element("th", { textContent }))),
    ...(row.cells.length ? [Object.assign(tableRow(row.name, row.cells), { className: "own" })] : []),
    ...row.listed.map((entry) => tableRow(entry.name, entry.cells, entry.differences)),
  );
  for (const button of byId("rows").children) button.ariaCurrent = button.row === chosen;
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function search() {
  const words = folded(byId("search").value).split(/\s+/);
  const found = page.rows.filter((row) => words.every((word) => folded(row.name).includes(word)));
  const buttons = found
    .slice(0, SHOWN_ROWS)
    .map((row) => element("button", { textContent: row.name, title: row.name, row, onclick: () => choose(row) }));
  const rest = found.length - buttons.length;
  const note = rest ? `${number(rest)} more: type to narrow them.` : found.length ? "" : "No row in this report matches.";
  byId("rows").replaceChildren(...buttons, element("p", { textContent: note }));
  if (found.length) choose(found[0]);
}

byId("search").oninput = search;
search();
document.querySelectorAll(".chart").forEach((place, i) => page.charts[i].labels.length && draw(place, page.charts[i]));
