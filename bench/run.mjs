// Runs each topic in this folder, or those named, in a process of its own: npm run bench -- stream start
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";

const topics = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".mjs") && file !== "run.mjs")
  .map((file) => basename(file, ".mjs"));
const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !topics.includes(name));
if (unknown.length > 0) {
  console.error(`No such topic: ${unknown.join(", ")}. There are: ${topics.join(", ")}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${process.platform} ${process.arch}, ${availableParallelism()} x ${cpus()[0].model}`,
);
for (const topic of asked.length > 0 ? asked : topics) {
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, `${topic}.mjs`)], { stdio: "inherit" });
  if (status !== 0) {
    console.error(`The topic "${topic}" failed.`);
    process.exitCode = 1;
  }
}
