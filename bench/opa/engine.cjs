const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");

/** Loads the compiled policy from the folder that `installOpa` gives, and answers as Remit does. */
exports.loadOpa = async (folder) => {
  const { loadPolicy } = createRequire(join(folder, "package.json"))("@open-policy-agent/opa-wasm");
  const policy = await loadPolicy(readFileSync(join(folder, "policy.wasm")));
  policy.setData(JSON.parse(readFileSync(join(folder, "data.json"), "utf8")));
  return (request) => {
    const [{ result: decision }] = policy.evaluate(request);
    if (decision !== "allow") return { id: request.id, decision };
    return { id: request.id, decision, arguments: { ...request.arguments, tenant: request.caller.tenant } };
  };
};
