// Builds and updates elements. Strings only ever become text nodes or attribute values.

export const byId = (id) => document.getElementById(id);

const isShown = (value) => value !== undefined && value !== null && value !== false;

// h("a.port.up", { href }, ...children). Children may be nested lists, or be left out by a
// false condition.
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);

  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes || {})) {
    if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
  } else if (old.nodeType === Node.TEXT_NODE) {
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

function updateChildren(parent, model) {
  const old = [...parent.childNodes];
  const fresh = [...model.childNodes];

  fresh.forEach((node, i) => (i < old.length ? update(old[i], node) : parent.append(node)));
  old.slice(fresh.length).forEach((node) => node.remove());
}

// Changes only what differs, so that focus, selected text and scrolling outlast an update.
export function render(id, ...children) {
  updateChildren(byId(id), h("div", null, children));
}
