// Plays a line. The engine does all typing and layout; this only puts its pictures in place.
import { $, ask, element } from "./common.js";

const FRAME_MILLISECONDS = 30;
const KEYS = {
  Enter: ["confirm"], " ": ["confirm"], z: ["confirm"],
  ArrowLeft: ["back"], Backspace: ["back"], b: ["back"],
  x: ["cancel"], Escape: ["cancel"],
  ArrowUp: ["move", "-1"], ArrowDown: ["move", "1"],
};

let current = null;

export async function play(request) {
  const playing = (current = { keys: [], stamps: new Map(), frame: null, events: [] });
  $("player").hidden = false;
  $("canvas").height = 0;
  $("stage").focus();
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches ? "yes" : "";
  try {
    const { play } = await ask("play", { ...request, still });
    let before = performance.now();
    while (current === playing && playing.frame?.wait !== "finished") {
      const now = performance.now();
      const [key = "", value = ""] = playing.keys.shift() ?? [];
      const frame = await ask("step", { play, key, value, seconds: ((now - before) / 1000).toFixed(4) });
      before = now;
      await load(frame.stamps, playing.stamps);
      if (current === playing) show(frame, playing);
      await new Promise((resolve) => setTimeout(resolve, playing.keys.length ? 0 : FRAME_MILLISECONDS));
    }
  } catch (error) {
    if (current === playing) $("status").textContent = error.message;
  }
}

export function stop() {
  current = null;
  $("player").hidden = true;
}

function load(urls, stamps) {
  return Promise.all(Object.entries(urls).map(([number, src]) => {
    const image = element("img", { src });
    stamps.set(Number(number), image);
    return image.decode();
  }));
}

function show(frame, playing) {
  const canvas = $("canvas");
  // The stage only grows, so that the buttons under it stay where they are.
  const [width, height] = frame.size;
  if (!playing.frame || width > canvas.width) canvas.width = width;
  if (height > canvas.height) canvas.height = height;
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  for (const [number, x, y] of frame.blits) context.drawImage(playing.stamps.get(number), x, y);

  if (frame.wait && $("spoken").textContent !== frame.text) $("spoken").textContent = frame.text;
  if (String([frame.options, frame.enabled]) !== String([playing.frame?.options, playing.frame?.enabled])) {
    $("options").replaceChildren(...frame.options.map((label, index) =>
      element("button", { disabled: !frame.enabled[index], onclick: () => pressFromButton("choose", String(index)) }, label)));
  }
  [...$("options").children].forEach((button, index) => (button.ariaCurrent = index === frame.selected));
  $("back").ariaDisabled = frame.why_not_back !== null;
  $("skip").firstChild.data = frame.can_cancel ? "Cancel " : "Skip ";
  playing.events = [...playing.events, ...frame.events].slice(-6);
  $("status").textContent = [status(frame), playing.events.length && `Events: ${playing.events.join(", ")}.`]
    .filter(Boolean).join(" ");
  playing.frame = frame;
}

function status(frame) {
  if (frame.wait === "finished") return "The dialogue has ended.";
  if (frame.history) return `History: ${frame.history.join(" / ")}.`;
  if (frame.takes_entry) return "Type the answer, then confirm.";
  return frame.wait && frame.why_not_back ? `No going back: ${frame.why_not_back}.` : "";
}

function pressFromButton(...key) {
  current?.keys.push(key);
  $("stage").focus();
}

$("stage").onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  let key = KEYS[event.key];
  if (current?.frame?.takes_entry && event.key === "Backspace") key = ["erase"];
  else if (current?.frame?.takes_entry && [...event.key].length === 1) key = ["type", event.key];
  if (!key) return;
  event.preventDefault();
  event.stopPropagation();
  current?.keys.push(key);
};
$("canvas").onclick = $("confirm").onclick = () => pressFromButton("confirm");
$("back").onclick = () => pressFromButton("back");
$("skip").onclick = () => pressFromButton("cancel");
$("stop").onclick = () => {
  stop();
  $("play").focus();
};
