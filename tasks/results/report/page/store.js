// Reads the rows out of the page's compressed blocks (blocks.py and rows.py), unpacking each block on first use.

const layout = JSON.parse(byId("layout").textContent);
const unpacked = new Map();

function block(name) {
  if (!unpacked.has(name)) {
    const bytes = Uint8Array.from(atob(byId(`block-${name}`).textContent), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    unpacked.set(name, new Response(stream).json());
  }
  return unpacked.get(name);
}

// The block that holds a row, and the row's place in it.
async function blockOf(name, row) {
  return [await block(`${name}-${Math.floor(row.place / layout.blockRows)}`), row.place % layout.blockRows];
}

async function textsOf(row) {
  const [columns, place] = await blockOf(row.set.key, row);
  return columns.map((column) => column[place]);
}

// A set is a table's rows, such as the sources or the items. A row is "chosen" if the report holds its lists.
async function loadSet(set) {
  const { ids, labels, unchosen } = await block(set.key);
  set.rows = ids.map((id, place) => ({ set, place, id, label: labels[place], isChosen: true }));
  for (const place of unchosen) set.rows[place].isChosen = false;
  set.byId = new Map(set.rows.map((row) => [row.id, row]));
  return set;
}

const sets = await Promise.all(layout.sets.map(loadSet));
const setOf = (key) => sets.find((set) => set.key === key);
