// Writes dist/remit for this machine. Run `npm run build` first.
import { buildBinary } from "./build/binary.mjs";
import { executableName, HOST } from "./build/node.mjs";

const output = `dist/${executableName("remit", HOST)}`;
buildBinary(HOST, output);
console.log(`Wrote ${output}`);
