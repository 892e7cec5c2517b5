/** One `${…}` in a source's settings. */
export type Reference =
  | { readonly from: "environment"; readonly name: string; readonly fallback: string | undefined }
  | { readonly from: "caller"; readonly name: string; readonly path: readonly string[] };

export type Template = readonly (string | Reference)[];

const CALLER = /^caller(?:\.[\w-]+)+$/;
const VARIABLE = /^(?:env[:.])?([A-Za-z_]\w*)(?::-(.*))?$/s;

/** Splits a text into literals and references. `$${` is a literal `${`. Throws on a reference that it cannot read. */
export function parseTemplate(text: string): Template {
  // Spelt as in a pin. Nobody means to send these words themselves.
  if (CALLER.test(text)) return [parseReference(text)];
  return text.split(/(\$\$\{|\$\{[^}]*\}?)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === "$${") return "${";
    if (!part.endsWith("}")) throw new Error("a reference lacks its closing brace");
    return parseReference(part.slice(2, -1).trim());
  });
}

function parseReference(body: string): Reference {
  if (CALLER.test(body)) return { from: "caller", name: body, path: body.split(".").slice(1) };
  const [, name, fallback] = VARIABLE.exec(body) ?? [];
  if (name === undefined || name === "caller") {
    throw new Error(`${JSON.stringify(body)} is no environment variable or caller field`);
  }
  return { from: "environment", name, fallback };
}

export function referencesOf(template: Template): Reference[] {
  return template.filter((part) => typeof part !== "string");
}
