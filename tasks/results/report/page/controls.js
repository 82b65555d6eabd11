// The buttons under a table, which bring into view what it hides.

let isExpanded = false;

// Long texts are cut to three lines, and a phone shows only the largest reasons, until this is pressed.
function expandButton(table) {
  const button = element("button", { id: "expand" });
  const apply = () => {
    table.className = isExpanded ? "" : "brief";
    button.textContent = isExpanded ? "Show less" : "Show all values in full";
  };
  button.onclick = () => ((isExpanded = !isExpanded), apply());
  apply();
  button.hidden = !isExpanded && !hidesSomething(table);
  return button;
}

// Not every browser shows a scroll bar, so a button says that there are columns out of view, and goes to them.
function furtherButton(box) {
  const button = element("button", { id: "further" });
  const edge = () => box.getBoundingClientRect().right + 1;
  const beyond = () => [...box.querySelectorAll("thead th")].filter((th) => th.getBoundingClientRect().right > edge());
  box.onscroll = () => {
    const { length } = beyond();
    button.textContent = `${length} more ${length === 1 ? "column" : "columns"} →`;
    button.hidden = !length;
  };
  const names = () => box.querySelector("thead .name").getBoundingClientRect().right;
  button.onclick = () => box.scrollBy({ left: beyond()[0].getBoundingClientRect().left - names(), behavior: "smooth" });
  box.onscroll();
  return button;
}

const hidesSomething = (table) =>
  [...table.querySelectorAll(".value .text")].some(
    (text) => !text.offsetParent || text.scrollHeight > text.clientHeight + 1,
  );
