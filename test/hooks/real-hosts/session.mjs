// Runs one host against the mock model, and prints what happened. Each host is told to ask nothing, so that only the
// hook stands between a call and its effect. Start it in a sandbox, with a scratch HOME.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { mockModel } from "./mock-model.mjs";

const { host, modules, prompt, calls } = JSON.parse(process.argv[2]);
const turns = [];
const server = mockModel(calls, turns).listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}`;

const HOSTS = {
  claude: {
    command: [`${modules}/@anthropic-ai/claude-code-linux-x64/claude`, "-p", prompt],
    flags: ["--permission-mode", "bypassPermissions", "--allowedTools", "Grep"],
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "mock", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  },
  codex: {
    command: [`${modules}/.bin/codex`, "exec", prompt],
    flags: ["--skip-git-repo-check", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"],
    files: {
      ".codex/config.toml": `model = "gpt-5.5"
        model_provider = "mock"
        model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses" }
        projects."${process.cwd()}".trust_level = "trusted"`,
    },
  },
  gemini: {
    command: [`${modules}/.bin/gemini`, "-p", prompt],
    flags: ["--yolo", "--model", "gemini-2.5-pro"],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "mock", GEMINI_CLI_TRUST_WORKSPACE: "true" },
    files: { ".gemini/settings.json": '{"security":{"auth":{"selectedType":"gemini-api-key"}}}' },
  },
  copilot: {
    command: [`${modules}/.bin/copilot`, "-p", prompt],
    flags: ["--allow-all"],
    env: {
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "mock",
      COPILOT_OFFLINE: "true",
      COPILOT_ALLOW_ALL: "true",
    },
  },
};

const { command, flags, env, files = {} } = HOSTS[host];
for (const [name, content] of Object.entries(files)) {
  mkdirSync(dirname(`${process.env.HOME}/${name}`), { recursive: true });
  writeFileSync(`${process.env.HOME}/${name}`, content);
}
const child = spawn(command[0], [...command.slice(1), ...flags], {
  env: { ...process.env, ...env },
  stdio: ["ignore", 2, 2],
  timeout: 150_000,
});
const [status] = await once(child, "exit");
server.close().closeAllConnections();
console.log(JSON.stringify({ status, turns: turns.length, lastTurn: turns.at(-1) }));
