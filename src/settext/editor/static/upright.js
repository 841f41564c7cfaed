// In right-to-left text a textarea shows [/b] as [b/], and it cannot be told otherwise. So each such
// command is covered with a label that reads as it was typed, except while the selection is in it.
import { $, element } from "./common.js";
import { commandsIn, isRightToLeft } from "./markup.js";
import { syntax } from "./state.js";

const area = $("text");
const layer = element("div", { id: "upright", ariaHidden: true });
const SLACK = 2;

export function render() {
  const { value, selectionStart, selectionEnd } = area;
  const isBeingEdited = (start, end) => document.activeElement === area && selectionStart < end && start < selectionEnd;
  const commands = $("editor").dir === "rtl" && $("marks").textContent.startsWith(value) ? commandsIn(value, syntax()) : [];
  const plain = commands.filter(({ 0: text, index }) => !isRightToLeft(text) && !isBeingEdited(index, index + text.length));
  layer.replaceChildren(...plain.flatMap(label));
}

// A command that wraps, or that other text runs through, has no one place to cover.
function label({ 0: text, index }) {
  const [range, [node, offset]] = [new Range(), pointAt(index)];
  range.setStart(node, offset);
  range.setEnd(...pointAt(index + text.length));
  const [whole, origin] = [range, layer].map((each) => each.getBoundingClientRect());
  const parts = [...range.getClientRects()].filter((part) => part.width).sort((a, b) => a.left - b.left);
  let reached = whole.left;
  for (const part of parts) {
    if (part.left > reached + SLACK || Math.abs(part.top - parts[0].top) > part.height / 2) return [];
    reached = Math.max(reached, part.right);
  }
  const made = element("span", { dir: "ltr", className: node.parentElement.className }, text);
  const { left, top, width, height } = whole;
  for (const [name, length] of Object.entries({ left: left - origin.left, top: top - origin.top, width, lineHeight: height })) {
    made.style[name] = `${length}px`;
  }
  return [made];
}

function pointAt(offset) {
  const walker = document.createTreeWalker($("marks"), NodeFilter.SHOW_TEXT);
  while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
  return [walker.currentNode, offset];
}

area.after(layer);
for (const name of ["selectionchange", "focusin", "focusout"]) document.addEventListener(name, render);
new ResizeObserver(render).observe(area);
