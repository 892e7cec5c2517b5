// The single binary's `remit`. Its bundles, their caches and the notices are assets of the executable.
import { getRawAsset } from "node:sea";
import { bundleLoader } from "./bundles.ts";

const asset = (name: string) => Buffer.from(getRawAsset(name) as ArrayBuffer);

if (process.argv[2] === "--notices") process.stdout.write(asset("NOTICES.txt"));
else bundleLoader({ bundle: asset, cache: (name) => asset(`${name}.v8`) }).runCommand();
