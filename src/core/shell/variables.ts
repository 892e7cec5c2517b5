const anyOf = (names: string, flags = "") => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`, flags);

/** Variables that the shell or a common program reads to find code, settings, files or servers. */
const STEERING = anyOf(`
  [A-Z]*PATH \\w*HOME IFS ENV BASH\\w* SHELL\\w* PS[0-4] PROMPT\\w* GLOB\\w* EXECIGNORE PWD OLDPWD DIRSTACK
  S?RANDOM SECONDS LINENO E?UID PPID GROUPS FUNC\\w+ PIPESTATUS EPOCH\\w+ OPT(IND|ARG|ERR) HIST\\w+ COMP_\\w+ MAIL\\w*
  POSIXLY_CORRECT TMPDIR TEXTDOMAIN\\w* ZDOTDIR path cdpath fpath (LD|DYLD|GIT|SSH|SUDO|XDG|NODE|YARN|PNPM|BUN|DENO)_\\w+
  (COREPACK|PIP|UV|GEM|BUNDLE|JAVA|JDK|_JAVA|MAVEN|GRADLE|DOCKER|AWS|GH|GITHUB|SSL|CURL|CGO|REMIT|RIPGREP|GREP)_\\w+
  (PYTHON|PYTEST|PERL|RUBY|CARGO|RUST|LESS|MAKE|KUBE|HUSKY)\\w* GO(FLAGS|ROOT|PROXY|ENV|BIN|TOOLCHAIN) \\w*(PAGER|EDITOR) VISUAL
  BROWSER CC CXX LD AR \\w*FLAGS TAR_OPTIONS VIRTUAL_ENV (npm_config|NPM_CONFIG)_\\w+ \\w+_(proxy|PROXY)`);

/** Assignments that change neither what runs nor where it reads and writes. */
const HARMLESS = anyOf(
  `(CI|NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|COLOR(TERM)?|TERM|COLUMNS|LINES|TZ|LANG(UAGE)?|LC_[A-Z]+|PORT)=.*
  (DEBUG|VERBOSE|QUIET|LOG_?LEVEL|SEED|COVERAGE|MODE|TEST|UPDATE_SNAPSHOTS?|SOURCE_DATE_EPOCH|DO_NOT_TRACK)=.*
  (NODE|BABEL|APP|RAILS|RACK|MIX|FLASK|BUILD|TEST)_ENV=.*
  (?!LD_|GIT_)\\w+_(DEBUG|LOG|LOG_LEVEL|COLOR|NO_WARNINGS|TELEMETRY_DISABLED|TEST_THREADS|NUM_THREADS)=[\\w,:=*.-]*
  (TEST_\\w+|\\w+_TESTS?|\\w+_SEED)=(\\d*|true|false) (NODE_V8_COVERAGE|TS_NODE_PROJECT)=.*
  (RUST_BACKTRACE|CARGO_INCREMENTAL|CGO_ENABLED|GOOS|GOARCH|GOMAXPROCS|GO111MODULE|TS_NODE_TRANSPILE_ONLY)=\\w*
  PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8|IOENCODING|FAULTHANDLER|DEVMODE)=[\\w-]*
  GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)=.*|(TERMINAL_PROMPT|OPTIONAL_LOCKS)=0)
  (GIT_)?PAGER=(cat)? (GIT_)?EDITOR=(true|:)
  NODE_OPTIONS=(\\s*--(max[-_]old[-_]space[-_]size=\\d+|experimental-vm-modules|enable-source-maps|no-warnings|no-deprecation|trace-[a-z]+|expose-gc|openssl-legacy-provider))*`,
  "s",
);

const SECRET = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH(?!OR_)|COOKIE|PRIVATE|SESSION|_(URL|URI|DSN|PAT|PWD)$/i;

/** Whether setting it in the shell alone could change what runs, since the shell reads it or has it exported. */
export const steers = (name: string) => STEERING.test(name);

/** Whether programs may get this assignment in their environment. */
export const isHarmless = (name: string, value: string) => HARMLESS.test(`${name}=${value}`);

export const looksSecret = (name: string) => SECRET.test(name);

export const isName = (text: string) => /^[A-Za-z_]\w*$/.test(text);

/** Shell options that leave the meaning of later words as it is. */
export const isHarmlessOption = (name: string) =>
  /^(errexit|errtrace|nounset|pipefail|xtrace|verbose|noclobber)$/.test(name);
