import cases from "../../../fixtures/approved-restart.cases.ndjson?raw";
import requests from "../../../fixtures/requests.ndjson?raw";
import policy from "../../../policy.json?raw";
import type { Preset } from "./preset.ts";

export const preset: Preset = {
  policy,
  files: { "fixtures/requests.ndjson": requests, "fixtures/approved-restart.cases.ndjson": cases },
  next: ["remit < fixtures/requests.ndjson", "remit verify", "remit keygen operator --out ~/.remit/operator.key"],
};
