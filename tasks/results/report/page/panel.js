// The panel: the open row's name, a tab for each of its lists, and the list in view.

let latestDrawing = 0;
let isExpanded = false;

function showNothing(message) {
  latestDrawing += 1;
  byId("panel").replaceChildren(element("p", { id: "nothing" }, message));
}

function tabsOf(row, lists, open) {
  const tab = (list, i) => element("a", { href: addressOf(row, i && list.key), ariaCurrent: list === open }, list.title);
  return element("div", { className: "tabs" }, lists.map(tab));
}

function meaningsOf(list) {
  const explained = [...list.columns, ...list.figures].filter(({ meaning }) => meaning);
  const terms = explained.flatMap(({ name, meaning }) => [element("dt", {}, name), element("dd", {}, sentence(meaning))]);
  return element("dl", { id: "meanings" }, terms);
}

// Long texts are cut to three lines, and a phone shows only the largest reasons, until this is pressed.
function expandButton(table) {
  const button = element("button", { id: "expand" });
  const apply = () => {
    table.className = isExpanded ? "" : "brief";
    button.textContent = isExpanded ? "Show less" : "Show all values in full";
  };
  button.onclick = () => ((isExpanded = !isExpanded), apply());
  apply();
  return button;
}

const hidesSomething = (table) =>
  [...table.querySelectorAll(".value .text")].some((text) => !text.offsetParent || text.scrollHeight > text.clientHeight + 1);

async function showRow(row, listKey) {
  const drawing = (latestDrawing += 1);
  const [lists, texts] = await Promise.all([listsOf(row), textsOf(row)]);
  const list = lists.find(({ key }) => key === listKey) ?? lists[0];
  const table = list && (await listTable(list, row));
  if (drawing !== latestDrawing) return;

  const details = Object.entries(row.set.details).map(([name, place]) => `${name}: ${texts[place]}`);
  const kind = sets.length > 1 && element("p", {}, [row.set.noun, ...details].join(" · "));
  const expand = table && expandButton(table);
  const parts = [
    element("header", {}, element("h2", { id: "chosen" }, nameOf(row)), kind),
    tabsOf(row, lists, list),
    list?.entries.length
      ? element("p", { id: "caption" }, list.caption)
      : element("p", { id: "nothing" }, sentence(list?.whyEmpty ?? "This job makes no lists for it.")),
    table && element("div", { className: "scroll" }, table),
    expand,
    list?.entries.length && meaningsOf(list),
  ];
  byId("panel").replaceChildren(...parts.filter(Boolean));
  if (expand) expand.hidden = !isExpanded && !hidesSomething(table);
}
