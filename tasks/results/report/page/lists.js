// Reads a row's lists (lists.py). An entry is { row, rank, figures, shares }, with the shares in whole percentages.

async function entriesOf(kind, owner) {
  const [stored, place] = await blockOf(kind.key, owner);
  const start = stored.lengths.slice(0, place).reduce((sum, length) => sum + length, 0);
  const pairs = stored.members.length;
  const entries = stored.members.slice(start, start + stored.lengths[place]).map((member, i) => ({
    row: setOf(kind.members).rows[member],
    rank: i + 1,
    figures: Object.fromEntries(Object.entries(stored.figures).map(([key, values]) => [key, values[start + i]])),
    shares: Array.from({ length: stored.shares.length / pairs }, (_, part) =>
      percentage(stored.shares.charCodeAt(part * pairs + start + i) - layout.firstCode),
    ),
  }));
  return { entries, whyEmpty: stored.whyEmpty[place] };
}

// A share that rounds to 0% is kept just above it, since it still tells that the values differ.
const percentage = (code) => (code === 1 ? 0.25 : Math.max(code - 1, 0));

async function ownList(kind, row) {
  const list = {
    ...kind,
    entries: [],
    whyEmpty: "This report does not hold this row's list. `nearkin show` gives it.",
  };
  return row.isChosen ? { ...list, ...(await entriesOf(kind, row)) } : list;
}

// The rows in whose lists this one stands, each with its entry there.
async function reverseList(kind, row) {
  const [stored, place] = await blockOf(`${kind.key}-reverse`, row);
  const total = stored.totals[place];
  const entries = await Promise.all(
    stored.owners[place].map(async (ownerPlace) => {
      const owner = setOf(kind.owners).rows[ownerPlace];
      const { entries: own } = await entriesOf(kind, owner);
      return { ...own.find((entry) => entry.row === row), row: owner };
    }),
  );
  const lists = `It is in ${count(total)} ${total === 1 ? "list" : "lists"}`;
  const shown = entries.length < total ? `, of which ${count(entries.length)} are shown` : "";
  return {
    ...kind,
    key: "listers",
    title: `${kind.reverse_title} (${count(total)})`,
    caption: `${lists}${shown}. The rank is its place in that row's list.`,
    columns: kind.columns.map((column) => ({ ...column, own: column.other, other: column.own })),
    entries,
    whyEmpty: total ? `${lists}, but this report holds none of them.` : "It is in no list.",
  };
}

// All of a row's lists: its own, and then those of the rows that list it.
function listsOf(row) {
  const own = layout.lists.filter((kind) => kind.owners === row.set.key);
  const reverse = layout.lists.filter((kind) => kind.reverse_title && kind.members === row.set.key);
  return Promise.all([...own.map((kind) => ownList(kind, row)), ...reverse.map((kind) => reverseList(kind, row))]);
}
