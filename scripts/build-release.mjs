// Writes dist/release: a binary for each platform, or for those named, with notices and checksums.
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { binaryNotices, buildBinary } from "./build/binary.mjs";
import { executableName, NODE_PACKAGES } from "./build/node.mjs";

const FOLDER = "dist/release";
const platforms = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(NODE_PACKAGES);

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
for (const platform of platforms) buildBinary(platform, `${FOLDER}/${executableName(`remit-${platform}`, platform)}`);
writeFileSync(`${FOLDER}/NOTICES.txt`, binaryNotices());

const sums = readdirSync(FOLDER).map((name) => `${hash("sha256", readFileSync(`${FOLDER}/${name}`))}  ${name}\n`);
writeFileSync(`${FOLDER}/SHA256SUMS`, sums.join(""));
process.stdout.write(sums.join(""));
