// The list of a file's lines, or of the search's hits. Only the rows in view exist.
import { $, counted, draw, element, hasModifier, withMark } from "./common.js";
import { nounOf, shrinkingName } from "./names.js";
import { chosenRow, focusEditor, follow, placeOfRow, step } from "./navigation.js";
import { listed, state, unsavedEdits } from "./state.js";

const SPARE_ROWS = 20;

const list = $("lines");
let revealed = null; // The choice that the list last scrolled to.

const rowHeight = () => parseFloat(getComputedStyle(list).getPropertyValue("--row"));

export function render() {
  const rows = listed() ?? [];
  const isSearch = Boolean(state.inputs.query);
  list.classList.toggle("hits", isSearch);
  list.classList.toggle("named", isSearch || rows.some((row) => !/^-?\d+$/.test(row.id)));
  list.style.setProperty("--rows", rows.length);
  list.ariaLabel = isSearch ? "Hits" : "Lines";
  list.ariaBusy = !listed() || state.answered.inputs.query !== state.inputs.query;

  const chosen = chosenRow();
  reveal(chosen);
  const top = Math.floor(list.scrollTop / rowHeight() / SPARE_ROWS) * SPARE_ROWS;
  const first = Math.max(0, top - SPARE_ROWS);
  const near = rows.slice(first, top + Math.ceil(innerHeight / rowHeight()) + 2 * SPARE_ROWS);
  const edits = new Map(unsavedEdits().filter(isInLanguage).map((edit) => [`${edit.file}\n${edit.id}`, edit.status]));
  const statuses = near.map((row) => edits.get(`${row.file ?? state.answer.file.name}\n${row.id}`));
  draw(list, [near, statuses, first, rows.length], () =>
    near.map((_, offset) => item(rows, first + offset, statuses[offset])));

  for (const each of list.children) each.ariaSelected = each.id === `line-${chosen}`;
  for (const owner of [list, $("search")]) {
    if ($(`line-${chosen}`)) owner.setAttribute("aria-activedescendant", `line-${chosen}`);
    else owner.removeAttribute("aria-activedescendant");
  }
  draw($("count"), listed() && summary(rows, isSearch));
}

const isInLanguage = (edit) => edit.status !== "stranded" && (!edit.language || edit.language === state.answer?.language);

// Only a new choice scrolls the list, so that a refresh leaves it where the user put it.
function reveal(chosen) {
  const choice = `${state.visit} ${chosen >= 0} ${state.inputs.query}`;
  if (!listed() || choice === revealed) return;
  revealed = choice;
  const top = Math.max(chosen, 0) * rowHeight();
  const margin = list.clientHeight >= 3 * rowHeight() ? rowHeight() : 0;
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + rowHeight() + margin - list.clientHeight), top - margin);
}

function item(rows, index, status) {
  const row = rows[index];
  const nameOf = (field, mark) => shrinkingName(row[field], [rows[index - 1]?.[field], rows[index + 1]?.[field]], mark);
  const isOfFile = row.kind === "file";
  const name = row.file
    ? [nameOf("file", isOfFile && row.name_mark || null), element("span", {}, `, ${nounOf(row.file)} `), nameOf("id", isOfFile ? null : row.name_mark)]
    : [nameOf("id")];
  const words = element("span", { className: row.is_markup ? "words quiet" : "words", dir: "auto" }, ...withMark(row.text, row.mark));
  const made = element(
    "li",
    { id: `line-${index}`, role: "option", className: status ?? "", ariaPosInSet: index + 1, ariaSetSize: rows.length },
    element("b", {}, ...name),
    words,
    status && element("i", { className: "dot", role: "img", ariaLabel: status === "conflict" ? "changed on disk" : "unsaved" }),
  );
  made.style.setProperty("--index", index);
  // A kind of file may have marks of its own, for its style sheet to show.
  if (row.status) made.dataset.status = row.status;
  return made;
}

function summary(rows, isSearch) {
  const { search, file } = state.answer;
  if (!isSearch) return file && counted(rows.length, file.noun);
  if (!rows.length) return "Nothing found";
  return rows.length < search.total ? `The first ${rows.length} of ${counted(search.total, "hit")}` : counted(rows.length, "hit");
}

list.onscroll = render;
addEventListener("resize", render);

// On the press, since a refresh may replace the row before the button is let go.
list.onmousedown = (event) => {
  const index = event.target.closest("li")?.ariaPosInSet - 1;
  if (event.button !== 0 || !(index >= 0)) return;
  if (index !== chosenRow()) follow(placeOfRow(listed()[index]));
  event.preventDefault();
  if (event.detail > 1) focusEditor();
  else list.focus();
};

list.onkeydown = (event) => {
  if (hasModifier(event)) return;
  const page = Math.max(1, Math.floor(list.clientHeight / rowHeight()) - 1);
  const rows = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
  if (rows || event.key === "Enter") event.preventDefault();
  if (rows) step(rows);
  // A letter is meant for the line, and lands where the focus is once this handler is done.
  else if (/^(Enter|Dead|Process|[^/?])$/u.test(event.key)) focusEditor();
};
