// Picks a line, and keeps what is shown in step with the editor and the disk.
import { $, ask, element, oneAtATime } from "./common.js";
import { paintMarks, showFindings } from "./editor.js";
import { play, stop } from "./player.js";

let selection = fromAddress();
let saved = null; // The selected line as it is on disk.
let listed = [];

function fromAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { file: fields.get("file") ?? "", line: fields.get("line") ?? "" };
}

const place = () => ({ ...selection, language: $("language").value });
const request = () => ({
  ...place(), text: $("text").value, rules: $("rules").value,
  compare: $("compare").value, state: $("state").value,
});
const isEdited = () => saved !== null && $("text").value !== saved.text;

function showError(error) {
  $("error").textContent = error?.message ?? "";
  $("error").hidden = !error;
}

const refreshView = oneAtATime(async () => {
  const asked = request();
  const view = await ask("view", asked);
  if (asked.text !== $("text").value) return;
  showError(null);
  showFindings(view.findings);
  $("guard").textContent = view.guard;
  $("fix").hidden = view.fixed === null;
  $("fixed").textContent = view.fixed;
  $("copy").textContent = "Copy";
  $("panes").replaceChildren(...view.panes.map(pane));
  $("links").replaceChildren(...view.links.map((link) =>
    element("button", { title: link.text, onclick: () => follow(link) }, `→ ${link.label}`)));
}, showError);

function pane({ title, boxes, message }) {
  const widest = Math.max(...boxes.map((box) => box.width));
  const pictures = boxes.map((box) => {
    const image = element("img", { src: box.image, alt: box.text });
    image.style.width = `min(${(100 * box.width) / widest}%, ${box.width}px)`;
    return image;
  });
  const empty = boxes.length || message ? "" : element("p", { className: "quiet" }, "This line shows no text.");
  return element("div", { className: "pane" }, element("h3", {}, title),
    element("div", { className: "scene" }, ...pictures), empty,
    message ? element("p", { className: "message" }, message) : "");
}

const refreshScript = oneAtATime(async () => {
  const { title, files, languages, has_source } = await ask("files", place());
  $("title").textContent = title;
  $("compare-source").hidden = $("compare-source").disabled = !has_source;
  if ($("language").length === 1) $("language").append(...languages.map((tag) => new Option(tag)));
  if (!selection.file) selection = { file: files[0], line: "" };
  $("file").replaceChildren(...files.map((name) => new Option(name, name, false, name === selection.file)));

  const query = $("search").value;
  const { lines, total } = await ask(query ? "search" : "lines", { ...place(), query });
  listed = lines.map((line) => ({ file: selection.file, ...line }));
  if (!selection.line && !query && listed.length) selection.line = String(listed[0].id);
  showList(query, total);
  await refreshLine();
}, showError);

function showList(query, total) {
  $("lines").className = query ? "hits" : "";
  $("lines").replaceChildren(...listed.map((line, index) => {
    const name = element("b", {}, query ? `${line.file}: ${line.id}` : String(line.id));
    return element("li", { id: `line-${index}`, role: "option", onclick: () => select(line) }, name, line.text);
  }));
  const noun = (/\.yarn$/i.test(selection.file) ? "node" : "line") + (total === 1 ? "" : "s");
  $("count").textContent = listed.length < total ? `${listed.length} of ${total} ${noun}` : `${total} ${noun}`;
  markSelection();
}

const isSelected = (line) => line.file === selection.file && String(line.id) === selection.line;

function markSelection() {
  const list = $("lines");
  [...list.children].forEach((item, index) => (item.ariaSelected = isSelected(listed[index])));
  const item = list.children[listed.findIndex(isSelected)];
  list.setAttribute("aria-activedescendant", item?.id ?? "");
  if (!item) return;
  const lowest = item.offsetTop + item.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), item.offsetTop);
}

// Edits are kept for each line while the page is open, unless the line changes on disk.
const drafts = new Map();

const refreshLine = oneAtATime(async () => {
  const asked = place();
  const { text, key, is_node } = await ask("line", asked);
  if (saved && isEdited()) drafts.set(saved.key, { base: saved.text, text: $("text").value });
  else if (saved) drafts.delete(saved.key);
  saved = { key, text };
  const draft = drafts.get(saved.key);
  $("place").textContent = `${asked.file}, ${is_node ? "node" : "line"} ${asked.line}`;
  $("text").dataset.syntax = is_node ? "yarn" : "settext";
  $("state").placeholder = is_node ? "gold=12\nmet_mira=true" : "flag.5=true\nvar.0=25\nstring.0=Mira";
  $("rules").disabled = $("compare").disabled = is_node;
  setText(draft?.base === text ? draft.text : text);
}, showError);

function setText(text) {
  if ($("text").value !== text) $("text").value = text;
  textChanged();
}

function textChanged() {
  $("revert").hidden = !isEdited();
  paintMarks();
  refreshView();
}

function select({ file, id }) {
  const isOtherFile = file !== selection.file;
  selection = { file, line: String(id) };
  history.replaceState(null, "", `#${new URLSearchParams(selection)}`);
  stop();
  markSelection();
  return isOtherFile ? refreshScript() : refreshLine();
}

// A followed link is a step in the browser's history, so its Back button returns.
function follow(link) {
  history.replaceState(null, "", `#${new URLSearchParams(selection)}`);
  history.pushState(null, "");
  select(link);
  $("text").focus();
}

$("text").oninput = textChanged;
$("state").oninput = $("rules").onchange = $("compare").onchange = refreshView;
$("search").oninput = $("language").onchange = refreshScript;
$("file").onchange = () => {
  $("search").value = "";
  select({ file: $("file").value, id: "" });
};
$("revert").onclick = () => setText(saved.text);
$("try").onclick = () => setText($("fixed").textContent);
$("copy").onclick = async () => {
  await navigator.clipboard.writeText($("fixed").textContent);
  $("copy").textContent = "Copied";
};
$("play").onclick = () => play(request());
$("lines").onkeydown = $("search").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter") $("text").focus();
  else if (!step) return;
  event.preventDefault();
  const next = listed[listed.findIndex(isSelected) + step];
  if (next) select(next);
};
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) play(request());
  else if (event.key === "/" && !event.target.matches("input, textarea")) $("search").focus();
  else return;
  event.preventDefault();
});
addEventListener("popstate", () => {
  selection = fromAddress();
  refreshScript();
});
// The first event comes at once, and loads the page.
new EventSource("/changes").onmessage = refreshScript;
