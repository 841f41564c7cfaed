// What a line is shown under: the header's menus, and the State box.
import { $, button, draw, drawMenu, element, say, setValue } from "./common.js";
import { select } from "./navigation.js";
import { current, setInputs, shown, state, syntax } from "./state.js";

const STATE_EXAMPLES = { settext: "flag.5=true\nvar.0=25\nstring.0=Mira", yarn: "gold=12\nmet_mira=true" };

export function render({ inputs, answer, answered }) {
  const language = inputs.language || (answer?.language ?? "");
  const languages = (answer?.languages ?? []).map(({ label, value }) => [label, value]);
  if (!languages.some(([, value]) => value === language)) {
    languages.unshift([inputs.language && answer ? `${language} (missing)` : language || "automatic", language]);
  }
  $("language").parentElement.hidden = !answer?.languages.length && !inputs.language;
  drawMenu($("language"), languages);
  setValue($("language"), language);
  say($("language-error"), current()?.errors.language);
  $("language").ariaInvalid = Boolean(current()?.errors.language);

  const layouts = (answer?.layouts ?? []).map(({ label, value }) => [label, value]);
  $("layout").parentElement.hidden = !layouts.length;
  drawMenu($("layout"), [["automatic", ""], ...layouts]);
  setValue($("layout"), layouts.some(([, value]) => value === inputs.layout) ? inputs.layout : "");

  const hasSource = Boolean(answer?.has_source);
  $("compare-source").hidden = $("compare-source").disabled = !hasSource;
  setValue($("compare"), inputs.compare === "source" && !hasSource ? "" : inputs.compare);
  document.body.classList.toggle("compares", $("compare").value !== "");
  setValue($("rules"), inputs.rules);
  $("rules").disabled = $("compare").disabled = answer?.file?.compares === false;

  setValue($("state"), inputs.state);
  $("state").rows = Math.max(3, inputs.state.split("\n").length);
  if (current()) $("state").placeholder = STATE_EXAMPLES[syntax()];
  const isAnswered = answered?.inputs.state === inputs.state;
  const notes = (isAnswered && shown()?.state_notes) || [];
  const error = isAnswered && current()?.errors.state;
  draw($("state-notes"), [notes, inputs.state], () => notes.map(note));
  say($("state-error"), !notes.some((each) => each.severity === "error") && error);
  $("state").ariaInvalid = Boolean(error);
  // The State box may be out of view, and the boxes are not what it asks for.
  $("state-warning").hidden = !error || !shown();
}

function note({ line, severity, message }) {
  const entries = state.inputs.state.split("\n");
  const start = entries.slice(0, line).reduce((sum, entry) => sum + entry.length + 1, 0);
  const selectEntry = () => {
    $("state").focus();
    $("state").setSelectionRange(start, start + entries[line].length);
  };
  const made = button(element("b", {}, entries[line]), selectEntry);
  made.append(" ", message);
  return element("li", { className: severity }, made);
}

for (const name of ["rules", "layout", "compare", "state"]) $(name).oninput = () => setInputs({ [name]: $(name).value });
$("language").onchange = () => select({ ...state.inputs, language: $("language").value });
$("state-warning").onclick = () => $("state").focus();
