// Lines made of Bash's lexical trouble spots. Their only programs are stubs, and they name no real path.
// `%` is a hole, `␣` a space, `⏎` a line break, `§` a dollar sign and `´` a backquote.
import { pickWith, type Random } from "./mutate.ts";
import { wordsOf } from "./parser.ts";

const SIGNS = { "␣": " ", "⇥": "\t", "⏎": "\n", "§": "$", "´": "`" };
const pieces = (list: TemplateStringsArray) =>
  wordsOf(list).map((word) => word.replace(/[␣⇥⏎§´]/g, (sign) => SIGNS[sign]));

const COMMANDS = pieces`echo␣% echo␣% echo␣% echo␣%␣% echo␣%% cat␣% alpha␣% v=% v+=% a=(%) a=(%␣%) a=(%␣'⏎beta⏎') a+=(%) a[1]=% a[%]=1
  v=%␣alpha v=%;␣cat␣$v v=%;␣cat␣"$v" v=%;␣echo␣% export␣v=% declare␣g=% declare␣a=(%) read␣% unset␣% printf␣% [␣%␣]
  printf␣-v␣%␣a test␣%␣% echo␣>% echo␣2>%␣% <%␣cat cat␣<<<% echo␣>&% echo␣%>a echo␣&>% cat␣<>% echo␣>|% eval␣% % %␣%
  cat␣<<E⏎%⏎E⏎echo cat␣<<'E'⏎%⏎E⏎echo cat␣<<-E⏎⇥%⏎⇥E⏎echo cat␣<<%⏎%⏎E⏎echo cat␣<<␣%E⏎E⏎%⏎%E⏎echo
  cat␣<<E␣%⏎%⏎E⏎echo cat␣<<\E␣<<F⏎%⏎E⏎%⏎F⏎echo cat␣<<"E"␣%⏎%⏎E⏎echo
  [[␣%␣]] [[␣%␣==␣%␣]] [[␣a␣=~␣%␣]] [[␣a␣=~␣(%)␣]] [[␣%␣-eq␣1␣]] [[␣-n␣%␣]] [[␣(␣%␣)␣&&␣%␣]] [[␣-v␣%␣]] ((%)) ((1+%))
  case␣%␣in␣%)␣echo;;␣esac case␣a␣in␣(a|%)␣echo␣%;;␣esac for␣v␣in␣%;␣do␣cat␣$v;␣done for␣v␣in␣a;␣{␣echo␣%;␣}
  cat␣.env% cat␣%.env cat␣"%.env%" cat␣<.env% v=%;␣cat␣.env$v v=.env%;␣cat␣$v v=.env;␣%;␣cat␣$v v=a.env;␣cat␣§{v#%}
  for((i=0;i<1;i++))␣do␣echo␣%;␣done echo␣#%⏎ #%⏎ select␣v␣in␣%;␣do␣echo;␣done`;
const AROUND_COMMANDS = pieces`%;␣% %⏎% %␣&&␣% %␣||␣% %|% %␣&␣% (%) (␣%⏎) {␣%;␣} {␣%⏎}␣>a cat␣<<E;␣%⏎E⏎echo cat␣<<'E'|%⏎%⏎E⏎echo
  !␣% g=1␣% time␣% time␣-p␣%
  if␣%;␣then␣%;␣fi case␣a␣in␣a)␣%;;␣esac case␣a␣in␣a)␣%⏎esac while␣false;␣do␣%;␣done until␣%⏎true;␣do␣%;␣done case␣a␣in␣(a)␣%;&␣b)␣%;;&␣esac
  for␣v␣in␣a;␣do␣%⏎done`;
const SUBSTITUTIONS = pieces`$(%) $(%) "$(%)" "$(%⏎)" $(␣%␣) ´%´ "´%´" <(%) >(%)`;
const WORDS = pieces`%% %% %%% "%" "%" '%' $'%' $"%" \% {%,%} {a,%} {%} [%] §{%} §{u:-%} "§{u:-%}" §{u-%} §{v:+%} §{u:?%}
  §{v#%} "§{v##%}" §{v/%} §{v/%/%} "§{v//a/%}" §{v^%} §{v,,%} §{v:%} §{v:0:%} §{a[%]} §{#%} $((%)) $((1+%)) $[%] (%) @(%)`;
const HIDDEN = pieces`'$(beta)' '$(beta)' \$(beta) "\$(beta)" '´beta´' \´beta\´ $(beta) (beta) '<(beta)' "<(beta)" beta beta
  ';beta;' ";beta;" '⏎beta⏎' "⏎beta⏎" ⏎beta⏎ ;beta; #$(beta) ␣#;beta ␣#'⏎beta⏎' ␣#"⏎beta⏎" ')$(beta)' '}$(beta)' .env
  '␣.env␣' "␣.env␣" ␣#␣.env $f w $w 'x[$(beta)]' "'$(beta)'" '"$(beta)"' ⏎E⏎beta⏎`;
export const SPOTS = pieces`' ' " " \ \ \⏎ \⏎ \⏎ \⏎ \\ \' \" $ $ $$ $' $" $( §{ $(( $[ ´ ( ) ) (( )) { } } [ ] [[ ]] # # ␣# ␣ ␣ ␣ ⇥ ⏎ ⏎ ;
  ;; ;& & && | |& < > << <<- <<E <<< <( >( >& <& - = += =( , .. : :- + ! ? * @ ^ '' "" a a a v E ⏎E⏎ 1 2 0 $v $1 $# $? $@ $* $- $!
  §{v} $(echo) case␣ ␣in␣ esac do done if then fi time function␣ coproc␣ echo␣ ␣=~␣ \c \x \0 \u é`;
/** These read `.env` if Bash gives up on a part of the line, and goes on after it. */
const SKIPS = pieces`g=.env⏎%;␣g=a⏎cat␣$g g=.env⏎%␣&&␣g=a␣||␣g=a⏎cat␣$g g=.env;␣%;␣g=a;␣cat␣$g g=.env;␣%␣g=a␣&&␣cat␣$g
  g=.env;␣eval␣'%;␣g=a';␣cat␣$g %;␣echo␣'⏎beta⏎'`;
/** In a comment, one of these ends what only Bash takes to be still open. */
const CLOSERS = pieces`' " ´ ) )) ] } )" }" ')`;
/** Values that do harm once Bash evaluates them, or takes them for a file. */
const SETTINGS = "w='x[$(beta)]'; f=.env; v=a; ";

function compose(random: Random): string {
  const pick = pickWith(random);
  const fill = (forms: string[], inner: () => string) => pick(forms).replace(/%/g, inner);
  const command = (depth: number): string =>
    depth > 0 && random(4) === 0 ? fill(AROUND_COMMANDS, () => command(depth - 1)) : fill(COMMANDS, () => word(depth));
  function word(depth: number): string {
    const kind = random(depth > 0 ? 10 : 5);
    if (kind < 5) return kind < 2 ? pick(SPOTS) : kind < 4 ? "a" : pick(HIDDEN);
    return kind < 8 ? fill(WORDS, () => word(depth - 1)) : fill(SUBSTITUTIONS, () => command(depth - 1));
  }
  return command(1 + random(3));
}

const allowed: string[] = [];
const confusing: string[] = [];
const MOST_KEPT = 20_000;

/** Most edits get a line refused, so those that passed are built on, above all if Bash read them in another way. */
export function keep(line: string, random: Random, isConfusing: boolean): void {
  const kept = isConfusing ? confusing : allowed;
  if (line.length < 110) kept[kept.length < MOST_KEPT ? kept.length : random(MOST_KEPT)] = line;
}

export function nextLine(random: Random): string {
  const pick = pickWith(random);
  const earlier = random(8) === 0 ? pick(pick([allowed, allowed, confusing]))?.replace(SETTINGS, "") : undefined;
  let line = earlier ?? compose(random);
  for (let edits = random(3) + Number(earlier !== undefined); edits > 0; edits--) {
    const tokens: string[] = line.match(/\.?\w+|\\\n|./gs) ?? [];
    const at = random(tokens.length + 1);
    const kind = random(12);
    tokens.splice(at, Number(kind % 4 === 0), kind === 0 ? "" : pick(kind < 3 ? HIDDEN : SPOTS));
    // A second slip may undo the first for only one of the two readers.
    if (kind > 9) tokens.splice(at + 1 + random(tokens.length - at), 0, pick(kind > 10 ? HIDDEN : SPOTS));
    line = tokens.join("");
  }
  if (random(6) === 0) line += ` #${pick(CLOSERS)}`;
  if (random(12) === 0) line = `echo ${pick(SUBSTITUTIONS).replace("%", () => line)}`;
  if (earlier === undefined && random(6) === 0) line = pick(SKIPS).replace("%", () => line);
  return /\b[wf]\b/.test(line) ? SETTINGS + line : line;
}
