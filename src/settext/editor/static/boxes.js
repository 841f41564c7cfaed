// The pictures of the line's boxes.
import { $, draw, element } from "./common.js";
import { current, isPending, selection, shown, state } from "./state.js";

let drawn = null; // {panes, visit, text}, to tell which box a key has changed.

export function render() {
  const panes = shown()?.panes;
  $("panes").ariaBusy = isPending();
  $("panes").classList.toggle("with-source", Boolean(panes?.[0]?.title.startsWith("Source")));
  const whyNone = (current() || state.failure) && (selection() ? "There are no boxes to show for this text." : "No line is open.");
  // The pictures are large, so they are compared only when there is a new answer.
  if (panes && drawn?.panes === panes) return;
  draw($("panes"), panes ?? whyNone, () => panes?.map(pane) ?? (whyNone && element("p", { className: "quiet" }, whyNone)));
  const before = drawn;
  drawn = panes && { panes, visit: state.visit, text: selection().text };
  if (drawn && before?.visit === drawn.visit && before.text !== drawn.text) revealChange(before.panes, panes);
}

// In a long line, the box that is being typed in may be far down.
function revealChange(before, after) {
  const index = after.at(-1)?.boxes.findIndex((box, place) => box.text !== before.at(-1)?.boxes[place]?.text);
  if (!(index >= 0) || !$("player").hidden || document.activeElement !== $("text")) return;
  $("panes").lastChild.querySelectorAll("img")[index].scrollIntoView({ block: "nearest" });
}

function pane({ title, boxes, message }) {
  const widest = Math.max(...boxes.map((box) => box.size[0]));
  const pictures = boxes.flatMap((box, index) => {
    const image = element("img", { src: box.image, alt: box.text, decoding: "sync" });
    const [width, height] = box.size;
    image.style.width = `min(${(100 * width) / widest}%, ${width}px)`;
    // With its room known before it has loaded, the column keeps its place at each key.
    image.style.aspectRatio = `${width} / ${height}`;
    return [box.field && box.field !== boxes[index - 1]?.field && element("h4", {}, box.field), image];
  });
  return element(
    "div",
    { className: "pane" },
    element("h3", {}, title),
    element("div", { className: "scene" }, ...pictures),
    message && element("p", { className: "message" }, message),
    !boxes.length && !message && element("p", { className: "quiet" }, "This line shows no text."),
  );
}
