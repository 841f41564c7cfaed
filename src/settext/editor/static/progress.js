// How far a catalog has come, in all and by file, and what to do when it is done.
import { $, button, counted, draw, drawMenu, element } from "./common.js";
import { copy } from "./edits.js";
import { follow } from "./navigation.js";
import { current, setInputs, state, unsavedEdits } from "./state.js";

export const NAMES = {
  translated: "Translated", review: "For review", faulty: "Faulty", overflowing: "Too long", empty: "Empty",
  missing: "Not in the catalog", outdated: "No longer in the source",
};
const COUNTED = ["translated", "overflowing", "review", "faulty", "empty", "missing"];

const sum = (counts, statuses) => statuses.reduce((total, status) => total + (counts[status] ?? 0), 0);
const toDo = (counts) => sum(counts, ["review", "faulty", "overflowing", "empty"]);
const number = (count) => count.toLocaleString("en");

export function render(unit) {
  const { catalog } = state.answer;
  if (!$("unit-file")) setUp();
  $("units-bar").hidden = !catalog;
  if (!catalog) return;
  const { counts, words, files } = catalog;
  draw($("progress"), [counts, words], () => [
    element("p", {}, element("b", {}, `${number(counts.translated)} of ${number(sum(counts, COUNTED))}`), " translated",
      element("span", { className: "quiet" }, `${Math.floor((100 * counts.translated) / sum(counts, COUNTED))}%`)),
    bar(counts),
    element("p", { id: "words" }, `${number(words.translated ?? 0)} of ${counted(sum(words, COUNTED), "word")}`),
  ]);

  const filters = [
    ["todo", "To do", toDo(counts)],
    ...["review", "faulty", "overflowing", "empty", "translated"].map((status) => [status, NAMES[status], counts[status]]),
    ["stale", "Out of date", counts.missing + counts.outdated],
  ];
  if (!$("filters").children.length) $("filters").append(...filters.map(([name]) => filter(name)));
  filters.forEach(([name, label, count], at) => {
    const made = $("filters").children[at];
    const isCounting = name === "overflowing" && !catalog.is_measured;
    draw(made, [label, count, isCounting], () => [label, " ", element("b", {}, number(count), isCounting && " so far")]);
    made.ariaPressed = state.inputs.only === name;
    made.hidden = !count && !isCounting && state.inputs.only !== name;
  });

  const options = files.map(({ name, counts }) => [`${name} · ${summary(counts)}`, name]);
  drawMenu($("unit-file"), options);
  if (unit) $("unit-file").value = $("unit-file").title = unit.file;
  const own = files.find(({ name }) => name === $("unit-file").value);
  $("file-progress").hidden = files.length < 2;
  draw($("file-progress"), own, () => own && [bar(own.counts), element("span", { className: "quiet" }, summary(own.counts))]);
  // An overflow may be one that its translator can live with, so it does not hold back the command.
  const isDone = toDo(counts) === counts.overflowing && !unsavedEdits().length;
  if (current()) draw($("unit-done"), isDone && catalog, () => isDone && done(catalog));
}

function setUp() {
  const onchange = () => {
    const { start } = state.answer.catalog.files.find(({ name }) => name === $("unit-file").value);
    follow({ file: state.inputs.file, id: start }, { query: "", only: "" });
  };
  $("units-bar").append(
    element("div", { id: "progress", role: "status" }),
    element("div", { id: "filters", role: "group", ariaLabel: "List only these, of all files" }),
    element("div", { id: "by-file" }, element("select", { id: "unit-file", ariaLabel: "File", onchange }), element("div", { id: "file-progress" })),
  );
}

const filter = (name) =>
  button("", () => setInputs({ only: state.inputs.only === name ? "" : name, query: "" }), { id: `only-${name}`, className: `is-${name}` });

function summary(counts) {
  const rest = ["review", "faulty", "overflowing"].filter((status) => counts[status]).map((status) => `${counts[status]} ${NAMES[status].toLowerCase()}`);
  return [`${counts.translated ?? 0} of ${sum(counts, COUNTED)}`, ...rest].join(", ");
}

function bar(counts) {
  const parts = COUNTED.filter((status) => counts[status]).map((status) => {
    const part = element("span", { className: `is-${status}` });
    part.style.flexGrow = counts[status];
    return part;
  });
  return element("div", { className: "bar", ariaHidden: true, title: summary(counts) }, ...parts);
}

export const command = (text) =>
  element("p", { className: "to-type" }, element("code", { dir: "ltr" }, text), button("Copy", () => copy(text)));

function done({ counts, commands, needs_build, is_for_the_game, is_measured }) {
  const say = (...text) => element("p", {}, ...text);
  if (!is_measured && !counts.missing) return element("div", { className: "card" }, say("Every unit has a translation. Their boxes are still being measured…"));
  const verdict = counts.overflowing
    ? [element("b", {}, `${counted(counts.overflowing, "translation")} ${counts.overflowing > 1 ? "are too long for their boxes" : "is too long for its box"}.`), " To write the files all the same, run:"]
    : [element("b", {}, "All units are translated."), " To write the files, run:"];
  const parts = counts.missing
    ? [say(element("b", {}, `The catalog lacks ${counted(counts.missing, "unit")} of the source.`), " To add them, run:"), command(commands.extract)]
    : needs_build
      ? [say(...verdict), command(commands.build),
        !is_for_the_game && say("Or give Dialogue ", element("code", {}, commands.argument), ", which shows the speakers’ names too.")]
      : [say(element("b", {}, "All units are translated."), " A story needs no build: give Dialogue ", element("code", {}, commands.argument), ", or try it with:"), command(commands.play)];
  return element("div", { className: `card ${counts.missing || counts.overflowing ? "" : "finished"}` }, ...parts);
}
