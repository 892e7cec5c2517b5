/** Scripts in small languages. Each test passes only what is plainly limited to reading input and printing. */

/** Text up to a delimiter. In a pattern, one inside brackets does not count. */
const pattern = (end: string) =>
  String.raw`(?:\\[^\n]|\[\^?\]?(?:\[:[a-z]+:\]|(?!\[[:.=])[^\]\n])*\]|(?!${end})[^\\[\n])*${end}`;
const replacement = (end: string) => String.raw`(?:\\[^]|(?!${end})[^\\\n])*${end}`;
const ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|/${pattern("/")}I?)`;
const DELIMITER = "[/|#,:@!%;_~=+]";

const SED_COMMAND = new RegExp(
  String.raw`[\s;]+|(?:${ADDRESS}(?: *, *${ADDRESS})?)? *(?:! *)?(?:` +
    [
      "[{}]",
      String.raw`(?:[pPdDnNgGhHxz=]|[qQl]\d*|[:btT] ?\w*)(?= *(?:[;}\n]|$))`,
      String.raw`s(?<s>${DELIMITER})${pattern("\\k<s>")}${replacement("\\k<s>")}[gpiImM\d]*(?= *(?:[;}\n]|$))`,
      `y/${replacement("/")}${replacement("/")}`,
      // Text to add runs to the end of the line.
      String.raw`[aic](?:\\\n)?(?:\\[^]|[^\\\n])+`,
    ].join("|") +
    ")",
  "y",
);

/** Refuses `e`, `r`, `R`, `w` and `W`, as commands and as flags of `s`, and all that it cannot read. */
export function isPlainSed(script: string): boolean {
  for (SED_COMMAND.lastIndex = 0; SED_COMMAND.lastIndex < script.length; ) if (!SED_COMMAND.test(script)) return false;
  return true;
}

export function isPlainAwk(script: string): boolean {
  if (/system|getline|ENVIRON|ARGV|SYMTAB|\\\n|@\s*[a-z_]/i.test(script)) return false;
  // With no regular expression or comment to hide a quote in, strings and the ends of statements can be found.
  const readable = script.replace(/^(?:\s*!?\/[^/"#\\[\n]*\/)/, "");
  const withoutStrings = readable.replace(/"(?:\\.|[^"\\\n])*"/g, '""');
  const firstSlash = withoutStrings.search(/[/#]/);
  const statements = firstSlash < 0 ? withoutStrings.split(/[;}]/) : [readable];
  return !statements.some(redirectsPrinting);
}

function redirectsPrinting(statement: string): boolean {
  const start = statement.indexOf("print");
  return start >= 0 && /[>|]/.test(statement.slice(start).replaceAll("||", ""));
}

export function isPlainJq(filter: string): boolean {
  return !/(?<![.\w])(env|import|include|modulemeta)\b|\$\s*ENV\b/.test(filter);
}
