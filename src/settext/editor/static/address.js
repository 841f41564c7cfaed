// Keeps the inputs in the address, so that a reload keeps them and Back works.
import { DEFAULT_INPUTS, placeOf, state, update } from "./state.js";

export function inputsInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (fields.has("line")) fields.set("id", fields.get("line")); // As in older bookmarks.
  return Object.fromEntries(Object.entries(DEFAULT_INPUTS).map(([name, usual]) => [name, fields.get(name) ?? usual]));
}

export function render({ inputs }) {
  const hash = `#${new URLSearchParams(Object.entries(inputs).filter(([name, value]) => value !== DEFAULT_INPUTS[name]))}`;
  if (hash === (location.hash || "#") && history.state) return;
  try {
    history.replaceState("visited", "", hash);
  } catch {
    // Safari refuses when a held key changes the address too often. The next render catches up.
  }
}

addEventListener("popstate", (event) => {
  const inputs = inputsInAddress();
  // Back returns to a line, and leaves the State and the menus as they are now.
  const changes = event.state ? placeOf(inputs) : inputs;
  update({ inputs: { ...state.inputs, ...changes }, visit: state.visit + 1, hit: null, notice: null, failure: null });
});
