/** The shell blocks that commands.test.ts leaves out, each by its page and words that it holds, with the reason. */
export const NOT_RUN = [
  ["README.md", "npm ci", "It installs packages and runs these tests. CI does both."],
  ["docs/install.md", "npm pack", "It installs packages. `npm run check:install` does the same."],
  ["docs/install.md", "npm run build:binary", "It downloads Node. `npm run check:binary` tries what it builds."],
  ["docs/container.md", "docker ", "It needs Docker. `npm run check:container` builds and runs the image."],
  ["docs/coding-agents.md", "npm install", "It downloads the hosts, and is itself a test."],
  ["docs/shell.md", "npx vitest", "It is itself a test."],
  ["docs/inbox.md", "remit inbox", "A server that runs until it is stopped. test/inbox starts it."],
  ["docs/inbox.md", "--public ed25519:…", "The key comes from a browser. test/inbox enrols one."],
  ["docs/service.md", "remit serve --token-file", "A server on a fixed port. test/service starts it on a free one."],
  ["docs/service.md", "id.example.com", "It names an issuer elsewhere. test/service uses a mock."],
  ["docs/operations.md", "docker compose", "It needs Docker."],
  ["docs/state.md", "db.example.com", "It names a database elsewhere. test/store uses one of its own."],
];
