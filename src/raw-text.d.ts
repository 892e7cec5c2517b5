/** `import text from "./file.html?raw"` gives the file's text, in the bundle and in tests alike. */
declare module "*?raw" {
  const text: string;
  export default text;
}

/** `import script from "./page.ts?browser"` gives that module bundled for a browser. Only the build can do this. */
declare module "*?browser" {
  const script: string;
  export default script;
}
