const either = (patterns: string) => `(?:${patterns.trim().split(/\s+/).join("|")})`;
const anyOf = (names: string, flags = "") => new RegExp(`^${either(names)}$`, flags);

/** Variables that the shell or a common program reads to find code, settings, files or servers. */
const STEERING = anyOf(`
  [A-Z]*PATH \\w*HOME IFS ENV BASH\\w* SHELL\\w* PS[0-4] PROMPT\\w* GLOB\\w* EXECIGNORE PWD OLDPWD DIRSTACK
  S?RANDOM SECONDS LINENO E?UID PPID GROUPS FUNC\\w+ PIPESTATUS EPOCH\\w+ OPT(IND|ARG|ERR) HIST\\w+ COMP_\\w+ MAIL\\w*
  POSIXLY_CORRECT LANG LC_ALL LC_CTYPE TMPDIR TEXTDOMAIN\\w* ZDOTDIR path cdpath fpath (LD|DYLD|GIT|SSH|SUDO|XDG|NODE|YARN|PNPM|BUN|DENO)_\\w+
  (COREPACK|PIP|UV|GEM|BUNDLE|JAVA|JDK|_JAVA|MAVEN|GRADLE|DOCKER|AWS|GH|GITHUB|SSL|CURL|CGO|REMIT|RIPGREP|GREP)_\\w+
  (PYTHON|PYTEST|PERL|RUBY|CARGO|RUST|LESS|MAKE|KUBE|HUSKY)\\w* GO(FLAGS|ROOT|PROXY|ENV|BIN|TOOLCHAIN) \\w*(PAGER|EDITOR) VISUAL
  BROWSER CC CXX LD AR \\w*FLAGS TAR_OPTIONS VIRTUAL_ENV (npm_config|NPM_CONFIG)_\\w+ \\w+_(proxy|PROXY)`);

/** Node's flags that load no code, name no file and open no port. */
const NODE_FLAG = either(`
  max[-_](old|semi)[-_]space[-_]size=\\d+ expose-gc openssl-legacy-provider enable-source-maps trace-[a-z]+
  experimental-vm-modules (no-)?experimental-(strip|transform)-types
  no-warnings disable-warning=\\w+ (no|throw|pending)-deprecation unhandled-rejections=[a-z]+`);

/** In a locale such as `zh_CN.GBK`, a backslash can be the second half of a character, and then escapes nothing. */
const PLAIN_LOCALE = "(|C|POSIX|(?!zh|ja|ko)[a-z]{2}(_[A-Z]{2})?|\\w+\\.(UTF|utf)-?8)";

/** Assignments that change neither what runs nor where it reads and writes. */
const HARMLESS = anyOf(
  `(CI|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|COLOR(TERM)?|TERM|COLUMNS|LINES|TZ|LANGUAGE|LC_(?!ALL|CTYPE)[A-Z]+|PORT)=.*
  (LANG|LC_ALL|LC_CTYPE)=${PLAIN_LOCALE}
  (DEBUG|VERBOSE|QUIET|LOG_?LEVEL|SEED|COVERAGE|MODE|TEST|UPDATE_SNAPSHOTS?|SOURCE_DATE_EPOCH|DO_NOT_TRACK)=.*
  (NODE|BABEL|APP|RAILS|RACK|MIX|FLASK|BUILD|TEST)_ENV=.*
  (?!LD_|GIT_)\\w+_(DEBUG|LOG|LOG_LEVEL|COLOR|NO_WARNINGS|TELEMETRY_DISABLED|TEST_THREADS|NUM_THREADS)=[\\w,:=*.-]*
  (TEST_\\w+|\\w+_TESTS?|\\w+_SEED)=(\\d*|true|false) (NODE_V8_COVERAGE|TS_NODE_PROJECT)=.*
  (RUST_BACKTRACE|CARGO_INCREMENTAL|CGO_ENABLED|GOOS|GOARCH|GOMAXPROCS|GO111MODULE|TS_NODE_TRANSPILE_ONLY)=\\w*
  (NODE_DISABLE_COLORS|NODE_PENDING_DEPRECATION|TS_NODE_FILES|BABEL_DISABLE_CACHE|ESLINT_USE_FLAT_CONFIG|RUST_MIN_STACK)=\\w*
  PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8|IOENCODING|FAULTHANDLER|DEVMODE|WARNINGS)=[\\w-]*
  (C|CXX|CPP|RUST|RUSTDOC)FLAGS=((-O[0-3sgz]?|-g\\d?|-W[\\w=-]+|-[DA][\\w=]+|-[DAW]\\s\\w+|-std=[\\w+]+|-fsanitize=[a-z,]+|-fPIC)(\\s|$))*
  (CC|CXX)=(cc|gcc|clang|(c|g|clang)\\+\\+)(-\\d+)?
  GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)=.*|(TERMINAL_PROMPT|OPTIONAL_LOCKS)=0)
  (GIT_)?PAGER=(cat)? (GIT_)?EDITOR=(true|:)
  NODE_OPTIONS=(\\s*--${NODE_FLAG})*`,
  "s",
);

/** Names, in any letter case, that say that their value picks a program, its options, a place or a server. */
const CHOOSING = anyOf(
  `\\w*(CMD|COMMAND|BIN|BINARY|EXE|EXEC|EXECUTABLE|PROG|PROGRAM|SHELL|RSH|SSH|TOOL|TOOLCHAIN|HELPER|ASKPASS|RUNNER|WRAPPER)S?
  \\w*(COMPILER|LINKER|LAUNCHER|LOADER|PRELOAD|REQUIRE|IMPORT|PLUGIN|MODULE|HOOK|SCRIPT|STARTUP|INIT|LIB|LIBRARY|DRIVER)S?
  \\w*(OPT|OPTION|ARG|CONF|CONFIG|SETTING|PROFILE|CONTEXT|FILE|DIR|FOLDER|PATH|ROOT|PREFIX|SUFFIX|CACHE|ALIASE)S? [A-Z]*_?RC
  \\w*(HOST|HOSTNAME|SERVER|REMOTE|PROXY|MIRROR|REGISTRY|INDEX|ENDPOINT)S? \\w*(INSECURE|UNSAFE|VERIFY|DELETE|REMOVE|PURGE)\\w*
  (CMAKE|DOTNET|CORECLR|COMPLUS|MSBUILD|GLIBC|GCC|CLANG|CCC|OPENSSL|PHP|LUA|NPM|CONDA|POETRY|PIPENV|HG|SVN|TAR|RSYNC)_\\w+
  GO(WORK|AUTH|PRIVATE|SUMDB|NO\\w+|VCS|TMP) AS CO FC PC CPP GET LEX YACC LINT RANLIB STRIP INSTALL TAPE TMP TEMP`,
  "i",
);

/** One number or word. It holds no path, host, flag or second word. */
const PLAIN_VALUE = /^(\d+(\.\d+){1,2}|\w[\w,+-]*|)$/;

const SECRET = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR_)|COOKIE|PRIVATE|SESSION|_(URL|URI|DSN|PAT|PWD)$/i;

/** Whether setting it in the shell alone could change what runs, since the shell reads it or has it exported. */
export const steers = (name: string) => STEERING.test(name);

/** Whether programs may get this assignment: it is known to be harmless, or neither side could name a thing to run. */
export function isHarmless(name: string, value: string, isProgram: (word: string) => boolean): boolean {
  if (HARMLESS.test(`${name}=${value}`)) return true;
  if (!isName(name) || steers(name) || steers(name.toUpperCase()) || CHOOSING.test(name)) return false;
  // Makefiles and scripts take the program to run from a variable that is named after it, as in `SED=gsed`.
  const namesProgram = isProgram(value) && !/^(true|false|yes|test|local)$/.test(value);
  return PLAIN_VALUE.test(value) && !isProgram(name) && !namesProgram;
}

export const looksSecret = (name: string) => SECRET.test(name);

export const isName = (text: string) => /^[A-Za-z_]\w*$/.test(text);

/** Shell options that leave the meaning of later words as it is. */
export const isHarmlessOption = (name: string) =>
  /^(errexit|errtrace|nounset|pipefail|xtrace|verbose|noclobber)$/.test(name);
