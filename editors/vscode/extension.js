// Starts `settext lsp`, which does all the rest and passes over files that are not scripts.

const { execFile } = require("node:child_process");
const path = require("node:path");
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SETTING = "settext.command";
let client;

// With no input the server ends at once, unless it is missing or has something to complain of.
const faultOf = (command, cwd) =>
  new Promise((resolve) => {
    const tell = (error, _, stderr) =>
      resolve(error?.code === "ENOENT" ? "it was not found." : error && (stderr || error.message));
    execFile(command, ["lsp"], { cwd }, tell).stdin?.end();
  });

async function restart() {
  await client?.dispose();
  const folder = workspace.workspaceFolders?.[0].uri.fsPath;
  const named = workspace.getConfiguration().get(SETTING) || "settext";
  const isPath = named !== path.basename(named);
  const command = isPath && folder ? path.resolve(folder, named) : named;
  const fault = await faultOf(command, folder);
  if (fault) {
    const advice = `Install settext with its lsp extra, or give its path in the setting ${SETTING}.`;
    window
      .showErrorMessage(`Cannot run "${command} lsp": ${fault} ${advice}`, "Open Settings")
      .then((chosen) => chosen && commands.executeCommand("workbench.action.openSettings", SETTING));
    return;
  }
  const documentSelector = [{ scheme: "file", pattern: "**/*.{yarn,txt,toml}" }];
  client = new LanguageClient("settext", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

exports.activate = (context) => {
  let last = restart();
  context.subscriptions.push(
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(SETTING)) last = last.then(restart, restart);
    }),
  );
};

exports.deactivate = () => client?.dispose();
