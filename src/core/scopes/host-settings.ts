/**
 * The files by which a coding agent loads hooks or turns them off, by the folder that holds them. They are known by
 * name, in any project and any home, since a gate cannot tell where an agent will next be started.
 */
const SETTINGS: Readonly<Record<string, readonly string[]>> = {
  ".claude": ["settings.json", "settings.local.json"],
  ".codex": ["hooks.json", "config.toml"],
  ".gemini": ["settings.json", "trustedfolders.json", "trusted_hooks.json"],
  ".cursor": ["hooks.json"],
  ".copilot": ["hooks", "settings.json", "config.json"],
  ".github": ["hooks", "copilot"],
};

/** Where the docs have approvers keep their keys. */
const KEY_FOLDER = ".remit";

const files = Object.entries(SETTINGS).flatMap(([folder, names]) => names.map((name) => `${folder}/${name}`));
const anyOf = (names: readonly string[]) => `/(?:${names.join("|").replaceAll(".", "\\.")})`;

/** Matches a folded, tidy path that is one of them, or lies under one. */
export const HOST_SETTINGS = new RegExp(`${anyOf([...files, KEY_FOLDER])}(?:/|$)`);

/** Matches a folded, tidy path that is one of their folders. */
export const HOST_FOLDER = new RegExp(`${anyOf(Object.keys(SETTINGS))}$`);
