/** `import text from "./file.html?raw"` gives the file's text, in the bundle and in tests alike. */
declare module "*?raw" {
  const text: string;
  export default text;
}
