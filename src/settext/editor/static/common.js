// What every module needs: making elements, and asking the server.
export const $ = (id) => document.getElementById(id);

// Strings among the children become text nodes, so a script's text is never read as HTML.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, properties) => element("button", { onclick, ...properties }, label);

const drawnFrom = new WeakMap();

// Fills a node with `make(data)`, unless it shows that data already. So a refresh that changes
// nothing takes away no focus, selected text or click, and a screen reader repeats nothing.
export function draw(node, data, make = (text) => text) {
  const key = JSON.stringify(data) ?? "";
  if (drawnFrom.get(node) === key) return;
  drawnFrom.set(node, key);
  node.replaceChildren(...[make(data)].flat().filter(Boolean));
}

// As `draw`, but hides the node if there is no data.
export function say(node, data, make) {
  node.hidden = !data;
  draw(node, data, data ? make : undefined);
}

// Setting a field's value moves its caret and ends a composition, so it is set only if it differs.
export const setValue = (node, value) => node.value === value || (node.value = value);

// Fills a menu with options, each [label, value].
export const drawMenu = (node, options) => draw(node, options, () => options.map((each) => new Option(...each)));

const isMac = /Mac|iPhone|iPad/.test(navigator.platform);
export const spelt = (keys) => (isMac ? keys.replace("Ctrl", "⌘").replace("Alt", "⌥") : keys);
export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;
// Safari ends a composition before it reports the key that did, which then has code 229.
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The server counts code points; JavaScript counts UTF-16 units.
export const unitsBefore = (text, offset) => [...text].slice(0, offset).join("").length;
export const inUnits = (text, range) => range.map((offset) => unitsBefore(text, offset));

export function withMark(text, range) {
  if (!range) return [text];
  const [start, end] = inUnits(text, range);
  return [text.slice(0, start), element("mark", {}, text.slice(start, end)), text.slice(end)];
}

// The same request may well succeed later.
export class Unreachable extends Error {}

// Reads from the browser's storage, or writes to it.
export function stored(storage, name, value) {
  try {
    return value === undefined ? window[storage].getItem(name) : window[storage].setItem(name, value);
  } catch {
    return null; // The browser keeps nothing for this site.
  }
}

// The key in the address is remembered for other tabs and the bare address, but only once it has worked.
const givenKey = new URLSearchParams(location.search).get("key") ?? "";

export async function ask(name, request, signal, key = stored("localStorage", "key") ?? givenKey) {
  let response, answer;
  try {
    response = await fetch(`/api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Preview-Key": key },
      body: JSON.stringify(request),
      signal,
    });
    answer = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new Unreachable(`The preview does not answer. If it has stopped, start it again; if it takes another port, add --port ${location.port}.`);
  }
  if (response.status === 403 && key !== givenKey) return ask(name, request, signal, givenKey);
  if (response.status === 403) throw new Unreachable(answer.error);
  if (response.ok && key === givenKey) stored("localStorage", "key", key);
  if (answer.error) throw new Error(answer.error);
  return answer;
}
