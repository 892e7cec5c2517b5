import { unescape as percentDecoded } from "node:querystring";
import { asText, isList, isObject, type Json, type JsonObject, member } from "../../core/json.ts";
import { messageOf, quote } from "../../core/text.ts";
import { diagnose } from "../../policy/diagnostics.ts";
import { parseJsonc } from "../../policy/jsonc.ts";

const EXTERNAL_REFERENCE = /\$ref["']?\s*:\s*["']?[^\s"'#{]/;
/** Stands for this disk. Given a `file:` URL, the library would encode it a second time. */
const DISK = "https://disk.invalid/";
const LONGEST_CHAIN = 32;

/** Reads a description and the files that it refers to, which must lie on the same host or, like it, on this disk. */
export async function loadDescription(location: URL, read: (url: URL) => Promise<string>): Promise<JsonObject> {
  const text = await read(location);
  const document = await parse(text);
  if (member(document, "swagger")) throw new Error("the description is Swagger 2.0. Convert it to OpenAPI 3");
  if (!isObject(document) || !/^3(\.|$)/.test(asText(document.openapi))) {
    throw new Error('the description is not OpenAPI 3: it has no "openapi" version');
  }
  if (!EXTERNAL_REFERENCE.test(text)) return document;

  const { bundle } = await import("@apidevtools/json-schema-ref-parser");
  let failure: unknown;
  async function readSibling(url: string): Promise<string> {
    const target = new URL(location.protocol === "file:" ? url.replace(DISK, "file:///") : url, location);
    if (target.origin !== location.origin) throw new Error(`a $ref leads to another host: ${quote(url)}`);
    return read(target);
  }
  // The library's own error leaves out why a file could not be read.
  const remember = (error: unknown) => {
    failure = error;
    throw error;
  };
  const sibling = { order: 1, canRead: true, read: ({ url }: { url: string }) => readSibling(url).catch(remember) };
  // The library's own reader of YAML leaves out what `<<` merges in.
  const merging = {
    order: 1,
    canParse: [".yaml", ".yml"],
    parse: ({ data }: { data: unknown }) => parse(String(data)),
  };
  const options = { resolve: { file: false, http: false, sibling }, parse: { merging } };
  return bundle<JsonObject>(location.href.replace(/^file:\/\/\//, DISK), document, options).catch((error) => {
    throw failure ?? (error instanceof TypeError ? new Error("a $ref cannot be followed. Each must be a text") : error);
  });
}

async function parse(text: string): Promise<unknown> {
  try {
    return /^\s*(\{|\/[/*])/.test(text) ? jsonIn(text) : await yamlIn(text);
  } catch (error) {
    const cause = messageOf(error)
      .replace(/^Maximum call stack.*/s, "it is nested too deeply")
      .replace(/:?\n.*/s, "");
    throw new Error(`the description cannot be read: ${cause}`);
  }
}

async function yamlIn(text: string): Promise<unknown> {
  const { LineCounter, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  // A lone CR ends a line in YAML, but not for the library.
  const lines = text.replace(/\r\n?/g, "\n");
  // The library would quote the line for each of its mistakes, which for a long one takes quadratic time.
  const document = parseDocument(lines, { merge: true, logLevel: "error", prettyErrors: false, lineCounter });
  // A tag such as `!include` would be read as plain text, and a schema that it stands for would take anything.
  const problem = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (problem === undefined) return document.toJS();
  const { line, col } = lineCounter.linePos(problem.pos[0]);
  throw new Error(`${problem.message} at line ${line}, column ${col}`);
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // This is slower, but takes comments and trailing commas, and says where a mistake is.
    const { value, problems } = parseJsonc(text);
    const [first] = value === undefined ? diagnose("", text, problems.slice(0, 1)) : [];
    if (first) throw new Error(`${first.message}, at line ${first.line}, column ${first.column}`);
    return value;
  }
}

export function follow(document: JsonObject, reference: string): Json {
  let found: Json | undefined = reference.startsWith("#/") ? document : undefined;
  for (const step of reference.split("/").slice(1)) {
    const key = percentDecoded(step).replaceAll("~1", "/").replaceAll("~0", "~");
    found = isList(found) ? found[Number(key)] : member(found, key);
  }
  if (found === undefined) throw new Error(`the $ref ${quote(reference)} leads nowhere`);
  return found;
}

/** The object that a path item, parameter or request body stands for. */
export function resolved(document: JsonObject, node: Json | undefined): JsonObject {
  for (let step = 0; step < LONGEST_CHAIN; step++) {
    if (!isObject(node)) return {};
    if (typeof node.$ref !== "string") return node;
    node = follow(document, node.$ref);
  }
  throw new Error("a $ref leads back to itself");
}
