// Draws one list as a table: the open row's own values, then a row for each entry.

const REASONS_ON_A_CARD = 3;
const VALUES_ON_A_CARD = 6;

// Those that explain most of this list come first. One with nothing to show is left out.
function columnsOf(list) {
  const weight = (column) =>
    list.entries.reduce((sum, entry) => sum + shareOf(entry, column) * barLength(list, entry), 0);
  const shown = list.columns.filter((column) => column.other !== null || column.own !== null || weight(column));
  return shown.sort((a, b) => weight(b) - weight(a));
}

function headerRow(list, columns, [leading, trailing]) {
  const th = (className, ...content) => element("th", { className, scope: "col" }, content);
  const figure = ({ name, digits }) => th(digits === null ? "figure" : "figure number", name);
  const first = [th("rank", "#"), th("name", "name"), th("measure", list.measure)];
  return element(
    "tr",
    {},
    first,
    leading.map(figure),
    columns.map((column) => th("", headingOf(column))),
    trailing.map(figure),
  );
}

function ownRow(row, texts, columns, [leading, trailing]) {
  const values = columns.map((column) => valueCell(column, texts[column.own]));
  values.slice(VALUES_ON_A_CARD).forEach((value) => value.classList.add("minor"));
  const empty = () => element("td");
  const name = element("th", { className: "name", scope: "row" }, nameOf(row));
  const cells = [
    element("td", { className: "rank" }),
    name,
    empty(),
    ...leading.map(empty),
    ...values,
    ...trailing.map(empty),
  ];
  return element("tr", { className: "own" }, cells);
}

// The open row's words, from all its texts, since one attribute can read several.
function wordsOf(list, row, texts) {
  const own = list.columns.filter(({ marks }) => marks === "words").map((column) => texts[column.own]);
  return new Set([list.marks_names ? row.label : "", ...own].flatMap((text) => termsOf(text, "words")));
}

// What to mark in each column. A tag counts only in its own.
function termsByColumn(columns, texts, words) {
  const terms = (column) => (column.marks === "words" ? words : new Set(termsOf(texts[column.own], column.marks)));
  return new Map(columns.filter(({ marks }) => marks).map((column) => [column, terms(column)]));
}

function valueCells(entry, texts, columns, ownTerms, length) {
  const reasons = columns
    .filter((column) => shareOf(entry, column))
    .sort((a, b) => shareOf(entry, b) - shareOf(entry, a));
  const onCard = entry.shares.length ? reasons.slice(0, REASONS_ON_A_CARD) : columns.slice(0, REASONS_ON_A_CARD);
  return columns.map((column) => {
    const share = shareOf(entry, column);
    const value = valueCell(column, texts[column.other], share, ownTerms.get(column));
    value.style = `--strength: ${share ? 0.07 + (0.45 * share * length) / 100 : 0}; --order: ${101 - Math.ceil(share)}`;
    value.classList.toggle("minor", !onCard.includes(column));
    return value;
  });
}

async function listTable(list, row) {
  const [own, ...others] = await Promise.all([row, ...list.entries.map((entry) => entry.row)].map(textsOf));
  const columns = columnsOf(list);
  const figures = [true, false].map((leads) => list.figures.filter((figure) => figure.leads === leads));
  const words = wordsOf(list, row, own);
  const ownTerms = termsByColumn(columns, own, words);
  const longest = Math.max(list.scale, ...list.entries.map((entry) => barLength(list, entry)));
  const rows = list.entries.map((entry, i) => {
    const [leading, trailing] = figures.map((some) =>
      some.map((figure) => figureCell(figure, entry.figures[figure.key])),
    );
    const link = (text) => element("a", { href: linkTo(entry.row) }, marked(text, "words", list.marks_names && words));
    return element(
      "tr",
      { className: "entry" },
      element("td", { className: "rank" }, entry.rank),
      element("th", { className: "name", scope: "row" }, nameOf(entry.row, link)),
      measureCell(list, entry, columns, longest),
      leading,
      valueCells(entry, others[i], columns, ownTerms, barLength(list, entry) / longest || 0),
      trailing,
    );
  });
  const hasOwn = columns.some((column) => column.own !== null);
  if (!hasOwn && !rows.length) return undefined;
  const body = element("tbody", {}, hasOwn && ownRow(row, own, columns, figures), rows);
  return element("table", { id: "list" }, element("thead", {}, headerRow(list, columns, figures)), body);
}
