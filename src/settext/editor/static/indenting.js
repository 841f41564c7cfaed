// Tab and Enter in a Yarn node, where indentation says what belongs to an option.
import { $, hasModifier, isComposing } from "./common.js";
import { type } from "./edits.js";
import { isNode } from "./state.js";

const area = $("text");
// After Escape, and while Tab is only passing through the page, so that the keyboard is not trapped.
let letsTabLeave = false;

const rowStart = (offset) => area.value.slice(0, offset).lastIndexOf("\n") + 1;
const usualIndent = () => /^(\t| {2,4})(?=\S)/m.exec(area.value)?.[0] ?? "    ";

function shiftRows(isOutwards) {
  const { selectionStart: start, selectionEnd: end, value } = area;
  const [first, indent] = [rowStart(start), usualIndent()];
  const last = value.indexOf("\n", Math.max(start, end - 1));
  const rows = value.slice(first, last < 0 ? value.length : last);
  const margin = new RegExp(isOutwards ? `^(\\t| {1,${indent === "\t" ? 4 : indent.length}})` : "^", "gm");
  const shifted = rows.replace(margin, isOutwards ? "" : indent);
  area.setRangeText(shifted, first, first + rows.length);
  const caret = Math.max(first, end + shifted.length - rows.length);
  area.setSelectionRange(start === end ? caret : first, caret);
}

area.addEventListener("keydown", (event) => {
  const { key, shiftKey } = event;
  const indents = key === "Tab" && !letsTabLeave;
  if (key !== "Shift" && key !== "Tab") letsTabLeave = key === "Escape";
  if (!indents || !isNode() || hasModifier(event) || isComposing(event)) return;
  event.preventDefault();
  shiftRows(shiftKey);
  type(area.value, null);
});

// The browser breaks the row itself, and so keeps the caret in view.
area.addEventListener("input", (event) => {
  if (event.inputType !== "insertLineBreak" || !isNode()) return;
  const caret = area.selectionStart;
  const indent = /^[ \t]*/.exec(area.value.slice(rowStart(caret - 1), caret))[0];
  area.setRangeText(indent, caret, caret, "end");
}, { capture: true });

document.addEventListener("keydown", ({ key, target }) => {
  if (target !== area) letsTabLeave = key === "Tab";
});
document.addEventListener("pointerdown", () => (letsTabLeave = false));
