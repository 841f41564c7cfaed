// Starts the page: after each change of the state, every panel is drawn from it.
import * as address from "./address.js";
import * as boxes from "./boxes.js";
import * as conflict from "./conflict.js";
import * as drafts from "./drafts.js";
import * as editor from "./editor.js";
import * as findings from "./findings.js";
import "./indenting.js";
import "./keys.js";
import * as list from "./list.js";
import * as map from "./map.js";
import * as player from "./player.js";
import * as search from "./search.js";
import * as settings from "./settings.js";
import { subscribe, update } from "./state.js";
import * as status from "./status.js";
import * as sync from "./sync.js";
import * as units from "./units.js";
import * as upright from "./upright.js";

const PANELS = [address, editor, status, conflict, findings, boxes, settings, search, drafts, player, units, upright, list, map];

subscribe((state) => PANELS.forEach((panel) => panel.render(state)));
sync.start();
update({ inputs: address.inputsInAddress() });
