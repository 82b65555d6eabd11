// The rows beside the panel: one set's, or those that the search found. Only a window of them is in the page.

const WINDOW = 100;
const finder = { set: sets[0], rows: [], start: 0, stop: WINDOW, current: undefined };

const typed = () => byId("search").value.trim();

function findRows() {
  finder.rows = typed() ? search(typed(), finder.set) : finder.set.rows.filter((row) => row.isChosen);
  [finder.start, finder.stop] = [0, WINDOW];
}

function rowLink(row) {
  const noun = typed() && sets.length > 1 && element("span", { className: "blank" }, ` ${row.set.noun}`);
  return element("a", { href: addressOf(row), ariaCurrent: row === finder.current }, nameOf(row), noun);
}

function widenButton(hidden, words, widen) {
  const onclick = () => (widen(), drawFinder());
  return hidden > 0 ? [element("button", { onclick }, `${count(hidden)} ${words}`)] : [];
}

function drawFinder() {
  const { rows, start, stop } = finder;
  byId("rows").replaceChildren(
    ...widenButton(start, "earlier", () => (finder.start = Math.max(0, start - WINDOW))),
    ...rows.slice(start, stop).map(rowLink),
    ...widenButton(rows.length - stop, "more", () => (finder.stop += WINDOW)),
  );
  for (const tab of byId("sets").children) tab.ariaCurrent = !typed() && tab.set === finder.set;
}

// Marks the open row, and brings it into view without moving the page.
function markRow(row) {
  finder.current = row;
  if (row && !typed() && row.set !== finder.set) {
    finder.set = row.set;
    findRows();
  }
  const place = finder.rows.indexOf(row);
  if (place >= 0 && (place < finder.start || place >= finder.stop)) {
    finder.start = Math.max(0, place - WINDOW / 2);
    finder.stop = finder.start + WINDOW;
  }
  drawFinder();
  const box = byId("rows");
  const link = box.querySelector('[aria-current="true"]');
  if (!link) return;
  const lowest = link.offsetTop + link.offsetHeight - box.clientHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), link.offsetTop);
}
