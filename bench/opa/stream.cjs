// OPA as WebAssembly behind a line loop: one read and one write for each chunk of lines.
const { readSync, writeSync } = require("node:fs");
const { loadOpa } = require("./engine.cjs");

loadOpa(process.argv[2]).then((decide) => {
  const chunk = Buffer.allocUnsafe(65536);
  let rest = "";
  for (let size = readSync(0, chunk); size > 0; size = readSync(0, chunk)) {
    const lines = (rest + chunk.latin1Slice(0, size)).split("\n");
    rest = lines.pop();
    let replies = "";
    for (const line of lines) replies += `${JSON.stringify(decide(JSON.parse(line)))}\n`;
    writeSync(1, replies);
  }
});
