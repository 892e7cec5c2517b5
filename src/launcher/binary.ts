// The single binary's `remit`. Its bundles and their caches are assets of the executable.
import { getRawAsset } from "node:sea";
import { bundleLoader } from "./bundles.ts";

const asset = (name: string) => Buffer.from(getRawAsset(name) as ArrayBuffer);

bundleLoader({ bundle: asset, cache: (name) => asset(`${name}.v8`) }).runCommand();
