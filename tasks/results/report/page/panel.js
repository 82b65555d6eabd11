// The panel: the open row's name, a tab for each of its lists, and the list in view.

let latestDrawing = 0;

function showNothing(message) {
  latestDrawing += 1;
  byId("panel").replaceChildren(element("p", { id: "nothing" }, message));
}

function tabsOf(row, lists, open) {
  const tab = (list, i) =>
    element("a", { href: addressOf(row, i && list.key), ariaCurrent: list === open }, list.title);
  return element("div", { className: "tabs" }, lists.map(tab));
}

function meaningsOf(list) {
  const explained = [...list.columns, ...list.figures].filter(({ meaning }) => meaning);
  const terms = explained.flatMap(({ name, meaning }) => [
    element("dt", {}, name),
    element("dd", {}, sentence(meaning)),
  ]);
  return element("dl", { id: "meanings" }, terms);
}

async function showRow(row, listKey) {
  const drawing = (latestDrawing += 1);
  const [lists, texts] = await Promise.all([listsOf(row), textsOf(row)]);
  const list = lists.find(({ key }) => key === listKey) ?? lists[0];
  const table = list && (await listTable(list, row));
  if (drawing !== latestDrawing) return;

  const details = Object.entries(row.set.details).map(([name, place]) => `${name}: ${texts[place]}`);
  const kind = sets.length > 1 && element("p", {}, [row.set.noun, ...details].join(" · "));
  const box = table && element("div", { className: "scroll" }, table);
  const parts = [
    element("header", {}, element("h2", { id: "chosen" }, nameOf(row)), kind),
    tabsOf(row, lists, list),
    list?.entries.length
      ? element("p", { id: "caption" }, list.caption)
      : element("p", { id: "nothing" }, sentence(list?.whyEmpty ?? "This job makes no lists for it.")),
    box,
    list?.entries.length && meaningsOf(list),
  ];
  byId("panel").replaceChildren(...parts.filter(Boolean));
  // These measure the table, so it must be in the page first.
  box?.after(element("div", { id: "below" }, expandButton(table), furtherButton(box)));
}
