// Builds elements. A user's text enters the page only as a text node or a property, never as HTML.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en-GB");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

// One of nearkin's own sentences, in which `backticks` mark a key or a command.
const sentence = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

// A row's label with its id set apart, or its id alone. `wrap` may make a link of the first.
function nameOf({ id, label }, wrap = (text) => element("span", {}, text)) {
  return label && label !== id ? [wrap(label), " ", element("span", { className: "id" }, id)] : [wrap(id)];
}
