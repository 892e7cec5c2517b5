import { parseTemplate } from "url-template";
import { asText, isList, isObject, type Json, type JsonObject, member } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import { type Call, NotSent } from "../connection.ts";
import type { HttpRequest } from "../http.ts";
import type { Operation, Parameter } from "./operations.ts";

const OPERATORS: Record<string, string> = { label: ".", matrix: ";" };
const DELIMITERS: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "%7C" };
const encode = encodeURIComponent;

/** The request for one call. Every argument is encoded for its place, and the policy's headers come last. */
export function buildRequest(base: URL, operation: Operation, call: Call): HttpRequest {
  const given = (place: string) =>
    operation.parameters.flatMap((parameter) => {
      const value = member(call.arguments, parameter.argument ?? parameter.name);
      if (parameter.in !== place || value === undefined || value === null) return [];
      return [{ ...parameter, value: parameter.style === "json" ? JSON.stringify(value) : value }];
    });
  const [path = "", fixedQuery] = operation.path.replace(/#.*/, "").split("?");
  const url = new URL(base);
  const prefix = base.pathname.replace(/\/$/, "");
  url.pathname = prefix + fillPath(path, given("path"));
  if (!url.pathname.startsWith(`${prefix}/`)) throw new NotSent("its path leads out of the API's own");
  url.search = [base.search.slice(1), fixedQuery].filter(Boolean).join("&");
  const reserved = [...url.searchParams.keys(), ...Object.keys(call.definition.schema.properties ?? {})];
  const query = given("query").flatMap((parameter) => queryPairs(parameter, reserved));
  url.search = [url.search.slice(1), ...query].filter(Boolean).join("&");

  const headers = new Headers({ accept: "application/json, */*;q=0.5" });
  for (const { name, value } of given("header")) headers.set(name, headerValue(name, value));
  const cookies = given("cookie").map(({ name, value }) => `${name}=${encode(flatten(value).join(","))}`);
  if (cookies.length > 0) headers.set("cookie", cookies.join("; "));
  const body = operation.body && encodeBody(operation.body, call.arguments);
  if (operation.body && typeof body === "string") headers.set("content-type", operation.body.type);
  for (const [name, value] of Object.entries(call.headers)) headers.set(name, value);
  return { url, method: operation.method, headers: Object.fromEntries(headers), body, signal: call.signal };
}

type Given = Parameter & { readonly value: Json };

function fillPath(path: string, parameters: readonly Given[]): string {
  return path.replace(/\{([^{}]+)\}/g, (_, name) => {
    const { value = "", style = "simple", explode = false } = parameters.find((each) => each.name === name) ?? {};
    const template = parseTemplate(`{${OPERATORS[style] ?? ""}v${explode ? "*" : ""}}`);
    const text = template.expand({ v: asTemplateValue(value) }).replaceAll(/;v(?==|$)/g, `;${encode(name)}`);
    // Some proxies decode a path before they resolve its dots, so an encoded slash is no shelter.
    if (text === "" || text.split(/%2F|%5C/).some((segment) => /^\.\.?(%3B|$)/.test(segment))) {
      throw new NotSent(`the argument ${quote(name)} is empty or has a "." or ".." segment`);
    }
    return text;
  });
}

function queryPairs({ name, value, style = "form", explode = style === "form" }: Given, reserved: string[]): string[] {
  if (style === "deepObject") return nestedPairs(name, value);
  if (!explode) {
    const items = flatten(value).map(encode);
    return [`${encode(name)}=${items.join(DELIMITERS[style] ?? ",")}`];
  }
  if (!isObject(value)) return flatten(value).map((item) => `${encode(name)}=${encode(item)}`);
  // The keys of such an object become parameters, and must not pose as one that the policy pins or scopes.
  const stem = (key: string) =>
    key
      .replace(/^[\s[]+|[[\].\0].*/gs, "")
      .replace(/\W/g, "_")
      .toLowerCase();
  return Object.entries(value).flatMap(([key, item]) => {
    if (reserved.some((other) => other !== name && stem(other) === stem(key))) {
      throw new NotSent(`${quote(key)} in ${quote(name)} would replace another parameter`);
    }
    return flatten(item ?? []).map((text) => `${encode(key)}=${encode(text)}`);
  });
}

function nestedPairs(name: string, value: Json | undefined): string[] {
  if (value === undefined || value === null) return [];
  if (typeof value !== "object") return [`${encode(name)}=${encode(value)}`];
  return Object.entries(value).flatMap(([key, item]) => {
    if (/[[\]]/.test(key)) throw new NotSent(`the key ${quote(key)} holds a bracket`);
    return nestedPairs(`${name}[${key}]`, item);
  });
}

function headerValue(name: string, value: Json): string {
  const text = flatten(value).join(",");
  if (/[^ -~]/.test(text) || text !== text.trim()) throw new NotSent(`${quote(name)} cannot be sent in a header`);
  return text;
}

function encodeBody(body: NonNullable<Operation["body"]>, args: JsonObject): string | FormData | undefined {
  const value = body.fields
    ? Object.fromEntries(Object.entries(args).filter(([name]) => body.fields?.includes(name)))
    : member(args, body.argument ?? "body");
  if (value === undefined) return undefined;
  if (body.type.includes("json")) return JSON.stringify(value);
  if (body.type.startsWith("text/")) return asText(value);
  if (!isObject(value)) throw new NotSent("a form body must be an object");
  const fields = Object.entries(value).flatMap(([name, field]) =>
    (isList(field) ? field : [field]).flatMap((item) => (item === undefined || item === null ? [] : [{ name, item }])),
  );
  if (body.type.includes("urlencoded")) return fields.flatMap(({ name, item }) => nestedPairs(name, item)).join("&");
  const form = new FormData();
  for (const { name, item } of fields) form.append(name, asText(item));
  return form;
}

function flatten(value: Json): string[] {
  return (isObject(value) ? Object.entries(value).flat() : isList(value) ? value : [value]).map(asText);
}

function asTemplateValue(value: Json): string | string[] | Record<string, string> {
  if (!isObject(value)) return isList(value) ? flatten(value) : asText(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asText(item)]));
}
