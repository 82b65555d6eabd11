// The cells of a list's table: bars, figures and the rows' own values.

// Splitting at one of these puts the words or the tags in the odd places.
const TERMS = { words: /([\p{L}\p{M}\p{N}]+)/u, tags: /([^,;|[\]{}'"\s][^,;|[\]{}'"]*)/ };

const colourOf = (column) => (column.colour === null ? "" : `c${column.colour}`);
const shareOf = (entry, column) => (column.part === null ? 0 : entry.shares[column.part]);
const percent = (share) => (share < 0.5 ? "<1%" : `${share}%`);
const shortened = (text) => text.replace(/\b\d{1,6}\.\d{10,}\b/g, (digits) => Number(Number(digits).toPrecision(6)));
// The spaces let a list such as "Crime|Drama" wrap between its entries.
const readable = (text) => shortened(text).replace(/\s*\|\s*/g, " | ");
const termsOf = (text, marks) =>
  (text ?? "")
    .split(TERMS[marks])
    .filter((_, i) => i % 2)
    .map(folded);

function printed(value, digits) {
  if (value === null) return "";
  if (digits === null) return shortened(String(value));
  return digits ? value.toFixed(digits) : count(value);
}

// On a phone, where there is no row of headings, each cell shows its own.
function cell(className, heading, ...content) {
  return element("td", { className }, heading, element("div", { className: "content" }, content));
}

function headingOf(column) {
  const className = column.part === null ? "heading" : `heading key ${colourOf(column)}`;
  return element("span", { className }, column.name);
}

// An item that only fills a list has a score on another scale, so it gets no bar.
const barLength = (list, entry) => (entry.figures.basis === "popular" ? 0 : Math.max(entry.figures[list.measure], 0));

function measureCell(list, entry, columns, longest) {
  const parts = columns
    .filter((column) => shareOf(entry, column))
    .map((column) => {
      const share = shareOf(entry, column);
      return element("i", {
        className: colourOf(column),
        style: `flex: ${share * 4}`,
        title: `${column.name} ${percent(share)}`,
      });
    });
  const bar = element("i", { className: "c0", style: `--length: ${barLength(list, entry) / longest || 0}` }, parts);
  // A list of very small figures gets more digits, or all would print as 0.000.
  const digits = list.digits && longest > 0 ? Math.max(list.digits, 1 - Math.floor(Math.log10(longest))) : list.digits;
  const value = element("span", {}, printed(entry.figures[list.measure], digits));
  return element("td", { className: "measure" }, element("div", { className: "bar" }, bar, value));
}

function figureCell(figure, value) {
  if (value === null) return element("td");
  const text = printed(value, figure.digits);
  const className = `figure${figure.digits === null ? "" : " number"}${text.length < 12 ? " short" : ""}`;
  const heading = element("span", { className: "heading" }, figure.name);
  return cell(className, heading, element("span", { className: "text" }, text));
}

function marked(text, marks, shared) {
  if (!shared) return text;
  return text
    .split(TERMS[marks])
    .map((part, i) => (i % 2 && shared.has(folded(part)) ? element("mark", {}, part) : part));
}

// `text` is undefined where the column has no value to show. Its terms that are in `shared` are marked.
function valueCell(column, text, share = 0, shared = undefined) {
  // A cell that shows only a part of its attribute's text does not tell whether the whole is blank.
  const isBlank = text === null && !column.meaning;
  if (!text && !isBlank && !share) return element("td");
  const value = isBlank
    ? element("span", { className: "blank" }, "blank")
    : element("span", { className: "text" }, marked(readable(text ?? ""), column.marks, shared));
  return cell("value", headingOf(column), value, share > 0 && element("span", { className: "share" }, percent(share)));
}
