// The pictures of the line's boxes.
import { $, draw, element } from "./common.js";
import { current, isPending, selection, shown, state } from "./state.js";

export function render() {
  $("panes").ariaBusy = isPending();
  $("panes").classList.toggle("with-source", Boolean(shown()?.panes[0]?.title.startsWith("Source")));
  const whyNone = (current() || state.failure) && (selection() ? "There are no boxes to show for this text." : "No line is open.");
  draw($("panes"), shown()?.panes ?? whyNone, (panes) =>
    Array.isArray(panes) ? panes.map(pane) : panes && element("p", { className: "quiet" }, panes));
}

function pane({ title, boxes, message }) {
  const widest = Math.max(...boxes.map((box) => box.width));
  const pictures = boxes.flatMap((box, index) => {
    const image = element("img", { src: box.image, alt: box.text, decoding: "sync" });
    image.style.width = `min(${(100 * box.width) / widest}%, ${box.width}px)`;
    // With its room known before it has loaded, the column keeps its place at each key.
    image.style.aspectRatio = `${box.width} / ${heightOf(box.image)}`;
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

// A PNG's height is in bytes 20 to 23.
function heightOf(dataUrl) {
  const header = atob(dataUrl.slice(dataUrl.indexOf(",") + 1).slice(0, 32));
  return [...header.slice(20)].reduce((height, byte) => height * 256 + byte.charCodeAt(0), 0);
}
