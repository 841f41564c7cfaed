// What is known of the line: its fields, where it leads, its findings and their fix.
import { $, button, draw, element, inUnits, unitsBefore } from "./common.js";
import { mover } from "./difference.js";
import { rowAt, selectInEditor } from "./editor.js";
import { copy, replaceText, save } from "./edits.js";
import { markupBlock } from "./markup.js";
import { nounOf, placeName } from "./names.js";
import { edit, thenFocus } from "./navigation.js";
import { editorText, isNode, isPending, selection, shown, syntax } from "./state.js";

export function render() {
  const { findings = null, guard = "", fixed = null, fields = [], links = [], sources = [] } = shown() ?? {};
  const file = selection()?.file;
  $("known").hidden = !shown();
  $("known").ariaBusy = isPending();
  draw($("fields"), fields.map((each) => each.name), (names) => names.map(field));
  draw($("links"), [links, file], () => links.map((each) => link(each, "→")));
  draw($("sources"), [sources, file], () => sources.map((each) => link(each, "←")));
  $("reached").hidden = !sources.length;

  draw($("guard"), guard);
  draw($("findings"), [findings, findings?.map(lineOf), Boolean(shown())], () => {
    if (!shown()) return [];
    if (findings?.length) return findings.map(finding);
    return element("li", { className: "quiet" }, findings ? "None." : "Not checked, because of the error above.");
  });

  $("fix").hidden = fixed === null;
  draw($("fixed"), [fixed ?? "", syntax()], (data) => markupBlock(...data));
  $("try").disabled = $("copy").disabled = isPending();
}

// The range is of the text that was answered, which may be a few keys behind the editor's.
const selectAnswered = (range) => selectInEditor(...inUnits(selection().text, range).map(mover(selection().text, editorText())));

const field = (name, index) => button(name, () => selectAnswered(shown().fields[index].range));

function link({ label, file, id, text, hit, name = id }, arrow) {
  const place = file === selection().file ? `${nounOf(file)} ${name}` : placeName({ file, id: name });
  return element(
    "button",
    { title: text, onclick: () => edit({ file, id, hit }) },
    element("span", { ariaHidden: true }, `${arrow} `),
    element("bdi", {}, label), " ", element("b", {}, place), " ", element("bdi", { className: "quiet" }, text),
  );
}

function lineOf({ offset }) {
  const { text, file_line } = selection();
  return isNode() && `At line ${file_line + rowAt(text, unitsBefore(text, offset))}. `;
}

function finding({ severity, code, message, advice, offset, end, via, can_accept }) {
  const onclick = () => selectAnswered([offset, end]);
  const content = [
    element("span", { className: "unseen" }, `${severity}: `),
    element("b", {}, code), " ", message,
    element("small", {}, lineOf({ offset }), via && `When reached from ${placeName(via)}. `, advice),
  ];
  const accept = thenFocus(() => save({ accept: code }));
  const title = `Save, with “accept: ${code}” in the unit’s notes`;
  return element("li", { className: severity }, element("button", { onclick }, ...content), can_accept && button("Accept", accept, { className: "accept", title }));
}

$("try").onclick = thenFocus(() => replaceText(shown().fixed, "The breaks are added."));
$("copy").onclick = () => copy(shown().fixed);
