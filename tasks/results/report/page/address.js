// The address says what is open: #row=ID, with &of=SET outside the first set, and &list=KEY for another of its lists.

function addressOf(row, list) {
  const set = row.set === sets[0] ? "" : `&of=${row.set.key}`;
  return `#row=${encodeURIComponent(row.id)}${set}${list ? `&list=${list}` : ""}`;
}

// Where a name in a list leads. A target that is also a source opens as the source, which has a list of its own.
const linkTo = (row) => addressOf((layout.sharesIds && sets[0].byId.get(row.id)) || row);

// { id, row, list }. `row` is undefined if the report has none with that id.
function readAddress() {
  // In an address that someone typed, a plus is a plus and not a space.
  const parts = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  const id = parts.get("row");
  const among = setOf(parts.get("of")) ? [setOf(parts.get("of"))] : sets;
  return { id, row: among.map((set) => set.byId.get(id)).find(Boolean), list: parts.get("list") };
}

let isBrowsing = false;

// Typing and the arrow keys pass over many rows. Together they make one step in the browser's history.
function setAddress(row, { browsing = false } = {}) {
  try {
    history[browsing && isBrowsing ? "replaceState" : "pushState"](null, "", addressOf(row));
  } catch {
    // Safari refuses more than 100 changes in 10 seconds, as from a held key. The row opens all the same.
  }
  isBrowsing = browsing;
}
