// The keys that work anywhere in the page.
import { $, spelt } from "./common.js";
import { travel } from "./editor.js";
import { redo, save, saveAll, undo } from "./edits.js";
import { step } from "./navigation.js";
import { afterOpening } from "./search.js";
import { state } from "./state.js";

// On a layout with no Latin letters, a shortcut's letter is the one at that place on a US keyboard.
export const letterOf = ({ key, code }) => (/^[ -~]$/.test(key) ? key : code.replace(/^Key/, "")).toLowerCase();

function focusSearch() {
  $("search").focus();
  $("search").select();
}

function actionOf(event) {
  const { key, shiftKey, altKey, target } = event;
  const isInField = target.matches("input, textarea");
  const isInDialog = target.closest("dialog") !== null;
  // Ctrl with Alt is AltGr, which types letters.
  if ((event.ctrlKey || event.metaKey) && !altKey) {
    const letter = letterOf(event);
    if (letter === "s") return shiftKey || isInDialog ? saveAll : save;
    if (letter === "k" && !isInDialog) return focusSearch;
    if (event.isComposing || (isInField && target !== $("text"))) return null;
    if (letter === "z" && !shiftKey) return () => travel(state.notice?.undo ?? (isInDialog ? () => {} : undo));
    return (letter === "z" || letter === "y") && !isInDialog ? () => travel(redo) : null;
  }
  if (event.isComposing || isInDialog) return null;
  if (altKey && !target.matches("select")) return { ArrowUp: () => step(-1), ArrowDown: () => step(1) }[key];
  if (key === "F1" || (key === "?" && !isInField)) return () => $("help").showModal();
  return key === "/" && !isInField ? focusSearch : null;
}

addEventListener("keydown", (event) => {
  const action = !event.defaultPrevented && event.key && actionOf(event);
  if (!action) return;
  event.preventDefault();
  afterOpening(action);
});

$("show-help").onclick = () => $("help").showModal();
for (const key of document.querySelectorAll("kbd")) key.textContent = spelt(key.textContent);
