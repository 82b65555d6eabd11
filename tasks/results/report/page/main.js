// Connects the search, the keys and the address to the finder and the panel.

const absent = (what) =>
  `No row in this report ${what}.${layout.isPartial ? " It holds only some of the result's rows." : ""}`;

function open(row, list) {
  markRow(row);
  return showRow(row, list);
}

function go(row, options) {
  if (!row) return;
  setAddress(row, options);
  open(row);
}

function openAddress() {
  const { id, row, list } = readAddress();
  const first = sets.flatMap((set) => set.rows.find((own) => own.isChosen) ?? [])[0];
  if (row || (id === null && first)) return open(row ?? first, list);
  markRow(undefined);
  showNothing(id === null ? "The result has no rows." : absent(`has the id “${id}”`));
}

function clearSearch() {
  byId("search").value = "";
  findRows();
}

byId("search").oninput = () => {
  findRows();
  if (!typed()) return openAddress();
  if (finder.rows.length) return go(finder.rows[0], { browsing: true });
  markRow(undefined);
  showNothing(absent(`matches “${typed()}”`));
};

byId("random").onclick = () => {
  clearSearch();
  go(finder.rows[Math.floor(Math.random() * finder.rows.length)]);
};

for (const set of sets.length > 1 ? sets : []) {
  const onclick = () => ((finder.set = set), clearSearch(), drawFinder(), go(finder.rows[0]));
  byId("sets").append(element("button", { set, onclick }, set.key));
}

// The up and down keys move through the rows, unless the reader has scrolled on to the charts.
document.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (event.key === "Enter") isBrowsing = false;
  if (!step || isModified || byId("rows").getBoundingClientRect().bottom < 0) return;
  event.preventDefault();
  go(finder.rows[finder.rows.indexOf(finder.current) + step], { browsing: true });
};

// Clicking a row, or leaving the search box, ends a run of typing: what follows is a new step in the history.
for (const kind of ["click", "focusout"]) document.addEventListener(kind, () => (isBrowsing = false));

window.onhashchange = async () => {
  isBrowsing = false;
  if (!finder.rows.includes(readAddress().row)) clearSearch();
  await openAddress();
  if (byId("panel").getBoundingClientRect().top < 0) byId("panel").scrollIntoView();
};

findRows();
await openAddress();
