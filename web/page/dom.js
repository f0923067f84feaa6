// Builds and updates elements. Strings only ever become text nodes or attribute values.

export const byId = (id) => document.getElementById(id);

const isShown = (value) => value !== undefined && value !== null && value !== false;

// h("a.port.up", { href }, ...children). Children may be nested lists, or be left out by a
// false condition. An SVG element is written as "svg:path".
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice("svg:".length))
    : document.createElement(tag);

  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes || {})) {
    if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType === Node.TEXT_NODE) {
    old.data = fresh.data;
  } else {
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    updateChildren(old, fresh);
  }
}

const keyOf = (node) => node.dataset?.key;

// An element with a data-key stays the same element wherever it moves. Others go by position.
function updateChildren(parent, model) {
  const keyed = new Map([...parent.childNodes].filter(keyOf).map((node) => [keyOf(node), node]));
  const others = [...parent.childNodes].filter((node) => !keyOf(node));
  const wanted = [...model.childNodes].map((fresh) => {
    const old = keyOf(fresh) ? keyed.get(keyOf(fresh)) : others.shift();
    keyed.delete(keyOf(fresh));
    if (old?.nodeName !== fresh.nodeName) return fresh;
    update(old, fresh);
    return old;
  });
  const kept = new Set(wanted);
  [...parent.childNodes].filter((node) => !kept.has(node)).forEach((node) => node.remove());
  wanted.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] || null);
  });
}

// Changes only what differs, so that focus, selected text and scrolling outlast an update.
export function render(id, ...children) {
  const focused = document.activeElement;
  updateChildren(byId(id), h("div", null, children));
  // An element that is moved loses the focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}
