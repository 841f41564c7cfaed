// The map of the open story or script. It takes a search, so it is drawn only when asked for.
import { $, ask, say } from "./common.js";
import { follow } from "./navigation.js";
import { current, selection, state, update } from "./state.js";

const view = $("map-view");
let zoom = 1;
let drawn = null; // The answer whose picture is in the page.
let marked = null;

export function render({ map, revision, outbox, delivered }) {
  $("show-map").hidden = Boolean(state.answer?.catalog);
  $("show-map").ariaExpanded = Boolean(map);
  $("map").hidden = !map;
  if (!map) return;
  if (map.isAsked && (current() || state.failure) && !delivered.length && outbox.every((job) => job.refusal)) return request();
  if (map.answer !== drawn) show(map.answer);
  const open = selection();
  const places = Object.entries(drawn?.nodes ?? {}).filter(([, it]) => it.file === open?.file);
  const node = $(places.find(([, it]) => it.id === open.id)?.[0]);
  if (open && node !== marked) {
    marked?.removeAttribute("aria-current");
    (marked = node)?.setAttribute("aria-current", "true");
    if (node) reveal(node.getBoundingClientRect(), view.getBoundingClientRect());
  }
  const isStale = drawn && (drawn.revision !== revision || (open && (!places.length || open.language !== drawn.language)));
  say($("map-status"), map.isAsked || map.isBusy ? "Exploring…" : isStale ? "Out of date." : drawn?.remark);
  say($("map-error"), map.error);
}

function reveal(node, frame) {
  const x = node.x + node.width / 2 - frame.x, y = node.y + node.height / 2 - frame.y;
  if (x < 0 || y < 0 || x > frame.width || y > frame.height) view.scrollBy(x - frame.width / 2, y - frame.height / 2);
}

// Only once what was typed has reached the server.
async function request() {
  const asked = { answer: state.map.answer, isBusy: true };
  update({ map: asked });
  const map = await ask("map", state.inputs).then((answer) => ({ answer }), (error) => ({ error: error.message }));
  if (state.map === asked) update({ map });
}

function show(answer) {
  const isRedrawn = drawn && answer && Object.keys(drawn.nodes).length === Object.keys(answer.nodes).length;
  drawn = answer;
  view.hidden = !answer;
  if (!answer) return;
  view.replaceChildren(new DOMParser().parseFromString(answer.svg, "image/svg+xml").documentElement);
  for (const title of view.querySelectorAll("title")) title.remove();
  for (const [id, place] of Object.entries(answer.nodes)) {
    const onkeydown = ({ key }) => key === "Enter" && follow(place);
    Object.assign($(id), { tabIndex: 0, role: "link", onclick: () => follow(place), onkeydown });
  }
  zoomTo(isRedrawn ? zoom : Math.max(fitting(), 0.9));
}

const size = () => view.firstChild.viewBox.baseVal;
const fitting = () => Math.min(view.clientWidth / size().width, view.clientHeight / size().height, 1.3);

// What is at a point of the view stays there.
function zoomTo(wanted, x = view.clientWidth / 2, y = view.clientHeight / 2) {
  const { scrollLeft, scrollTop, firstChild: { style } } = view, before = zoom;
  zoom = Math.min(Math.max(wanted, fitting()), 3);
  Object.assign(style, { width: `${size().width * zoom}px`, height: `${size().height * zoom}px` });
  view.scrollTo(((scrollLeft + x) * zoom) / before - x, ((scrollTop + y) * zoom) / before - y);
}

$("show-map").onclick = () => {
  update({ map: state.map ? null : { isAsked: true } });
  $("showing").scrollTo(0, 0);
};
$("map-update").onclick = () => update({ map: { answer: drawn, isAsked: true } });
for (const [id, factor] of [["map-in", 1.4], ["map-out", 1 / 1.4], ["map-fit", 0]]) $(id).onclick = () => drawn && zoomTo(zoom * factor);
view.onwheel = (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const { left, top } = view.getBoundingClientRect();
  zoomTo(zoom * 2 ** (-event.deltaY / 300), event.clientX - left, event.clientY - top);
};
