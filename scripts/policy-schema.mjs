// Prints the policy's JSON Schema, made from its zod shape. `npm run schema` writes it to policy.schema.json.
import { build } from "esbuild";

const contents = `
  import { toJSONSchema } from "zod/mini";
  import { policyShape } from "./src/policy/shape.ts";
  // The loader trusts this schema for a policy that passes it, so it must say all that the shape does.
  function refuseHiddenChecks({ zodSchema: { _zod: { def } }, path }) {
    const isHidden = ({ _zod: { def } }) => def.check === "custom" || def.pattern?.flags;
    if (def.type === "pipe" || def.checks?.some(isHidden)) throw new Error("JSON Schema cannot express the check at " + path);
  }
  export default toJSONSchema(policyShape, { target: "draft-7", io: "input", override: refuseHiddenChecks });
`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: "." },
  bundle: true,
  platform: "node",
  format: "esm",
  write: false,
});
const { default: schema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

// The last two keys tell editors that a policy may have comments and trailing commas.
console.log(
  JSON.stringify({ title: "Remit policy", ...schema, allowComments: true, allowTrailingCommas: true }, null, 2),
);
