import { describe } from "vitest";
import { judgeWith, lines } from "./judge.ts";

const judge = judgeWith(
  {
    allow: [
      ..."cd pushd popd ls wc cat grep rg echo printf find sort head sed awk jq cut tee tar cp mv rm ln".split(" "),
      ..."pwd unset true test [ read exit export local set break env timeout xargs sh bash eval command node mytool".split(
        " ",
      ),
      ..."shift wait source declare concurrently".split(" "),
      ...["status", "diff", "log", "show", "add", "branch", "commit", "push", "config"].map((word) => `git ${word}`),
      "npm test",
      "npm run",
      "npx tsc",
      "./gradlew",
    ],
    ask: ["git commit --amend", "npm run deploy"],
    deny: [
      "git tag",
      "git push --force",
      "npm publish",
      "kubectl delete",
      "terraform apply -auto-approve",
      "curl",
      "mytool --purge",
    ],
    paths: { under: ["/srv/app"], except: ["**/.env", "**/*.pem", "config/private/**"], resolve: false },
  },
  { cwd: "/srv/app", ownFiles: ["/srv/app/policy.json", "/srv/app/.claude/settings.json"] },
);
const allowed = lines(judge, "allow");
const refused = lines(judge, "else");
const asked = lines(judge, "needs_approval");
const denied = lines(judge, "deny");

describe("syntax errors that the parser passes over", () => {
  refused`
    ls (
    ls ( a
    ls | wc ( && ls
    { ls; ! }
    while time do ls; done
    if ls; ; then ls; fi
    for a in b; do ls & ; done
    ls > 2> a
    ls > x=( a )
    ls  (
    ls &; ls
    if ls;  ; then ls; fi
    ls >> 12> a
    ls >ab=( a )
  `;
  allowed`
    ls⏎(ls)
    ls <(ls) > 2
    case a in a) ls ; ;; b) ls & ;; c) ls ;& d) ls ;; esac
  `;
  denied`
    git ( tag t
  `;
});

describe("text that Bash reads in another way than the parser", () => {
  refused`
    grep -e 2\⏎>x -e .env
    grep -e {a}\⏎>x -e .env
    echo $MY_TO\⏎KEN
    echo {,$}MY_TOKEN
    echo "§{x:-"$MY_TO"KEN}"
    echo "§{x:-"$MY_TO\KEN"}"
    echo "§{x:-"$MY_{TO,}KEN"}"
    v=a; cat §{v:-{}{b,c}
    echo $(cat <<E⏎E⏎cat a; echo .env)
    cat <(cat <<E; cat a; echo .env⏎E⏎)
    echo "$(case a in (esac) echo '$(touch x)';; esac)"
  `;
  allowed`
    ls 2>&1>/dev/null
    ls >&- 2>&- <&-
    echo a>b {a,b}>c
    echo $X\⏎  b "pid '$$'" $$
    echo "§{X:-"$HOME/a"}" "§{X:-"$HOME"/a}" "§{X//\//_}" "§{X/a/$(ls)}"
    echo "{\"a\": \"§{X}\", \"b\": \"$(echo "b")\"}"
    ( (ls) )
    a=(b $(ls) # c⏎)
    echo $(ls # a⏎)
    echo "$(cd src && cat <<'E' | sort⏎# a⏎E⏎)"
    echo "$(cat <<< a; ls)"
    [[ $X =~ ^(a|b)*\$ ]]
    declare a="b$X"
  `;
});

describe("lists and compound commands", () => {
  allowed`
    ls | wc -l
    ls && git status || echo failed; ls &
    (cd src && ls); { ls; } > out.txt
    if [ -f a.txt ]; then cat a.txt; elif true; then ls; else echo none; fi
    [[ -d src && $X == a* ]] && ls src
    case "$1" in a|b) ls;; *) echo no;; esac
    while read -r line; do echo "$line"; done < a.txt
    while IFS= read -r line; do echo "$line"; done < a.txt
    for ((i = 0; i < 3; i++)); do echo $i; done
    i=0; while [ $i -lt 3 ]; do i=$((i + 1)); done
    time npm test
    ls & wait
    ! grep -q x a.txt
    [ ! "$X" = "$Y" ] && [[ $# -eq 1 ]]
    i=1; echo $((§{i} + §{#X} + $? + RANDOM))
    ls \⏎ -la # git tag
  `;
  refused`
    ls | touch x
    ls || touch x
    if true; then ls; else touch x; fi
    case a in b) touch x;; esac
    case $(touch x) in b) ls;; esac
    until true; do touch x; done
    exit 0; touch x
    exit && touch x
    if exit; then touch x; fi
    while exit; do touch x; done
    { touch x; } > out.txt
    for ((i = 0; i < 3; i++)); do touch x; done
    for f in; do touch x; done
    for f; do touch x; done
    coproc ls
    cat <(touch x)
    ls > >(touch x)
    echo ´touch x´
    echo "§{X:-$(touch x)}"
    echo $((1 + $(touch x)))
    [[ -n $(touch x) ]]
    a=(1 $(touch x))
    for f in $(touch x); do ls; done
    cat <<< $(touch x)
    cat <<E⏎´touch x´⏎E
  `;
});

describe("ask and deny", () => {
  denied`
    git tag
    touch x; git tag t; $CMD
    git commit --amend && git tag t
    /usr/bin/git tag t
    ./git tag t
    GIT tag t
    "git" 'tag' t
    g\it t\ag t
    $'\x67it' $'t\141g'
    gi""t ta\⏎g
    {git,tag} t
    git {tag,t}
    git -C sub --git-dir=.git tag t
    git --namespace x tag
    git --unheard-of value tag
    git push -f
    git push -uf origin main
    git push -fu origin main
    git push origin main --forc
    git push --force=yes
    git push --repo -o --force
    git push --repo -- --force
    git push origin +main
    git push origin "$BRANCH" -f
    X=tag; git $X
    X="git tag"; $X t
    for s in status tag; do git $s; done
    g() { git "$@"; }; g tag
    never() { git tag t; }
    env -i -u X A=1 git tag
    env - git tag
    env -S 'git tag t'
    command git tag
    builtin command -p git tag
    exec git tag
    time -p git tag
    /usr/bin/time -v git tag
    timeout -s KILL 5 nice -n 3 nohup git tag
    nice -5 git tag
    sudo -u root git tag
    sudo --unheard-of x git tag
    su -c 'git tag' root
    echo t | xargs -n 1 git tag
    xargs -I{} sh -c 'git tag {}'
    bash -lc 'cd src && git tag t'
    bash -euo pipefail -c "sh -c 'git tag'"
    sh -c 'git "$@"' sh tag
    eval git tag
    eval "git tag $X"
    find . -name x -exec git tag {} \;
    find . -exec ls {} + -exec git tag \;
    npx -y git tag
    npm exec -- git tag
    watch -n 1 git tag
    trap 'git tag t' EXIT
    alias g='git tag'
    bash <<E⏎git tag t⏎E
    bash <<E⏎git tag $X⏎E
    sh <<< 'git tag t'
    echo 'git tag t' | sh
    ssh host git tag
    strace -f git tag
    git rebase -x 'git tag t' main
    git submodule foreach git tag t
    echo $(git tag)
    echo "§{X:-$(git tag)}"
    echo $((1 + $(git tag)))
    echo §{a[$(git tag)]}
    for ((i = $(git tag); ; )); do ls; done
    git tag t; ls "unclosed
    npm --loglevel silent publish
    npm --unheard-of value publish
    kubectl -n prod delete pod
    terraform apply -input=false -auto-approve
    timeout 5 curl example.com
    mytool --pur
    mytool -- --purge
  `;
  asked`
    git commit --amend
    git commit -m x --amen
    touch x; git commit -a --amend
    npm run-script deploy
    npm run -s deploy
  `;
  allowed`
    git commit -m "git tag"
    git commit -m --amend
    git commit -am "push --force"
    git log --grep tag
    git --no-pager log tag
    git branch tag
    echo git tag
    echo "git push --force" > notes.txt
    grep -rn "git tag" src
    git push -u origin tag
    git push origin feature/-f
    git push --follow-tags
    git push -o -f origin
    npm test -- publish
    mytool curl
    cat <<'E'⏎git tag⏎E
    command -v curl
  `;
});

describe("allow entries", () => {
  allowed`
    /usr/bin/git status
    git -C src status
    git --no-pager diff --stat
    timeout 60 npm test
    env CI=1 npm test
    npx tsc --noEmit
    bash -c 'ls | wc -l'
    bash -c '[[ a ]]'
    bash <<'E'⏎ls⏎E
    bash scripts/build.sh --fast
    ./gradlew build
    echo a | xargs echo
  `;
  refused`
    ./git status
    /tmp/git status
    /usr/bin/./gradlew build
    /usr/bin/../../tmp/git status
    git
    git stash
    git $X
    git stat*
    git --unheard-of status push
    nice npm test
    timeout 5 touch x
    timeout --unheard-of 5 ls
    timeout --unheard-of-1 5 ls
    timeout 5 A=1 ls
    concurrently ls 'touch x'
    env A=1
    sh -c env ls
    xargs -iX sh -c 'echo X'
    bash --unheard-of a.sh
    cat a.sh | bash -s a
    npx eslint
    npx --package evil tsc
    env
    echo ls | xargs cat
    echo a | xargs git commit -m
    cat script.sh | bash
    bash -c "$X"
    bash +x -c 'touch x'
    bash -oc errexit 'touch x'
    bash <(echo touch x)
    bash 3<<< ls
    bash <<< ls 0< a.txt
    bash <<< ls <&3
    sh -c 'echo &>/dev/null touch x'
    sh -c "echo \$'a'"
    sh -c '((1))'
    sh -c 'X+=a'
    sh -c 'pushd src'
    sh -c 'ls;pushd src'
    sh -c 'ls;  pushd src'
    eval echo a*
    eval "echo $X"
    node -e 'x()'
    node --title t -e 'x()'
    echo 'x()' | node
    echo 'x()' | node -r ./a.js
    node <<< 'x()'
    node a*.js
    node - <<E⏎x()⏎E
  `;
});

describe("flags that delete or run something else", () => {
  refused`
    find . -delete
    find . -name x -exec ls {} \;
    find . -fprint ../x
    git -c core.pager=x log
    git --exec-path=. status
    git diff --ext-diff
    git branch --del x
    git branch -aD x
    git branch $'--delete\0'
    git push origin :main
    git push --force-with-lease
    git push --receive-pack=x
    git config core.pager x
    sort --compress-program=x a
    sort --compress x a
    rg --pre x y
    tar cf a.tar --to-command=x src
    tar xf a.tar
    npm test --script-shell=x
    git log $X
    git branch "$X"
    git branch -a"$X"
    git branch --de"$X"
    git branch -a*
    grep x a.txt --include=*/a
    git branch -a--glob=*
    git commit --message=$X
    mytool *rge
    git commit -m *"$X"
    git commit -m "$@"
    git commit -m §{X:-a}
    git commit -m "§{a[@]}"
    grep "$X" a.txt
    find "$X"
    find *
    grep -- $X a.txt
    git push origin -- "$X"
    timeout -- * ls
    xargs -I "$X" sh -c ls
    bash <<E⏎head -c 5⏎echo touch x⏎E
  `;
  allowed`
    git config user.name
    git config --get user.name
    find . -name -delete
    grep -e "$X" a.txt
    grep -- "$X" a.txt
    git commit -m "$X"
    git commit --message="$X"
    git commit -m "§{X:-a}" -m "§{X:1:2}"
    git log --grep="$X" --format="%h /%s"
  `;
});

describe("files", () => {
  allowed`
    cat /srv/app/a.txt src/../b.txt
    grep /etc/passwd a.txt
    grep -A 3 -e /api/ a.txt
    grep -rniE -A 3 /api/ src
    find . -name a -o -name .env -not -path "/x/*"
    git commit --allow-empty -sm "$X"
    grep .env .gitignore
    grep -rn TODO . --include=*.ts
    rg '/api/' -g '*.ts' -g '!dist'
    cut -d / -f 1 a.txt
    echo /etc/passwd .env ~
    git commit -m "/etc/passwd"
    git show HEAD:src/a.ts HEAD~2..HEAD
    ls 2>&1 >/dev/null <&- >&2
    ls >& out.txt
    cat {"a",b}.txt
    cat - /dev/null < a.txt
    sort <(ls) -o out.txt
    mytool build --out=dist https://example.com/a -la
    cp a.txt .
    cp -r src/lib build
    mv a.txt src/
    ln -s a.txt b.txt
    rm -rf dist node_modules
    tar czf out.tgz src
  `;
  refused`
    cat /etc/passwd
    cat ../app2/a
    cat ~/a
    cat .ENV
    cat src/../.env
    cat .e""nv
    cat {a,.env}
    cat {a,".env"}
    cat .{d..f}nv
    cat < .env
    cat -- .env
    cat policy.json
    echo x >> policy.json
    echo x &> /tmp/x
    echo x >& ../x
    echo x >&'$(touch y)'
    echo x >&'a$(touch y)b'
    echo x >& 1/../../1
    { ls; } > ../x
    cat < /dev/tcp/example.com/80
    cat ../dev/null
    cat /dev/null/../../etc/passwd
    cat /dev/fd/3
    rm /dev/null
    grep -r x -- -/../../-
    grep -e x .env
    grep -e x a.txt .env
    grep -i '' .env
    grep .e* a.txt
    head a.txt -n .env
    grep --regex=x .env
    grep -f .env a.txt
    grep -rf.env src
    grep -r x --include=.env .
    grep -r x config
    sort -o../x a.txt
    sort --out ../x a.txt
    git -C .. status
    git -C "$X" status
    git -C config diff private
    git -C src diff ../../x
    git show HEAD:.env
    git diff -- '.en*'
    git diff ':(top).env'
    git commit -F /etc/passwd
    git commit -aF.env
    grep --group-separator -m x /etc/passwd
    grep -Dm x /etc/passwd
    grep -Dim x /etc/passwd
    git log --decorate-refs --grep --output=../x
    mytool /etc/passwd
    mytool .env
    mytool --config=../x
    mytool -o/etc/x
    mytool -vvvvvvvvvo/etc/x
    mytool -okey.pem
    mytool -opolicy.json
    mytool -#o/etc/x
    mytool a,/etc/x
    mytool @.env
    mytool '@<.env'
    mytool a,/etc,http://b
    mytool "a$X"
    cd config && mytool private
    mytool file:///etc/passwd
    npm test -- --config=../x
    npm test -- -o/etc/x
    node a.js -o/etc/x
    [ -f /etc/passwd ]
    [[ -f .env ]]
    [[ ! -f .env ]]
    [[ ( -f .env ) ]]
    [[ a.txt -nt .env ]]
    [ a.txt -nt .env ]
    [ .env -nt a.txt ]
    [ -a .env ]
    [ a = b -o -f .env ]
    rm -rf .
    rm -rf .claude
    rm *.json
    mv .claude x
    mv x .claude
    cp src/policy.json .
    cp -t . src/policy.json
    cp -t src -t .claude settings.json
    cp -r src/. .
    cp -r src/ .
    cp -r private/ config
    cp a.txt b*.d
    ln -s a*.d
    cp -rT src .
    mv a.txt .cl*
    tar -C src -cf ../x.tar .
    tar cf a.tar config
    tar --file=../b -c src
    ln -s /etc x
    ln -s private config/x
    ln -s . x && cat x/../y
    (cat x/../y) & ln -s . x
    ln -s a link.d && cat *.d/../y
  `;
});

describe("folders", () => {
  allowed`
    cd src && cat ../a.txt
    cd src || exit 1; cat ../a.txt
    cd src && ls && cd .. && ls
    cd src && cd - && cat a.txt
    cd src; ls
    cd -P src && cat ../a.txt
    pushd src && ls .. && popd && ls
    if cd src; then cat ../a.txt; fi
    for d in a b; do (cd $d && ls ..); done
    cat "$PWD/a.txt" "$(pwd)/b.txt"
    eval 'cd src' && cat ../a.txt
    echo $((1 + 2))⏎cd src || exit⏎cat ../a.txt
    f=a.txt⏎g=§{f%.txt}⏎cat $g
    a=(b # c)⏎d⏎)
  `;
  refused`
    cd
    cd -
    cd ~
    cd "$X"
    cd a b
    cd src; cat ../a.txt
    cd src || cat ../a.txt
    ! cd src && cat ../a.txt
    time ! cd src && cat ../a.txt
    { cd config; } 2>&1 && cat private/a
    { cd src || exit; } > a/b; cat ../a.txt
    cat "$(ls)/a.txt"
    (cd src) && cat ../a.txt
    cd src | cat && cat ../a.txt
    cd src & cat ../a.txt
    env cd src && cat ../a.txt
    /usr/bin/command cd src && cat ../a.txt
    sh -c 'cd src' && cat ../a.txt
    cd src || exit 1 2; cat ../a.txt
    cd src || exit $X; cat ../a.txt
    cd src || exit --help; cat ../a.txt
    cd src || exit > a/b; cat ../a.txt
    cd config && cat private/a
    cd a/b && for i in 1 2 3; do cd ..; done
    cd a/b && while true; do cd ..; done
    cd a && for i in 1; do cd .. && break; cd a || exit; done && cat ../x
    CDPATH=/ cd etc
    popd
    pushd +1
    pushd -P src
    pushd config && pushd a && cd b && popd && cat private/a
    cd a && popd
    pushd a && popd && popd
    pushd config && popd -n && cat private/a
  `;
});

describe("variables", () => {
  allowed`
    X=a.txt; cat $X "§{X}"
    X=a.txt; cat "§{X:-.env}"
    sh -c 'cat "$1"' sh a.txt .env
    FILES="a b"; wc -l $FILES
    for f in a.txt b.txt; do cat "$f" > "§{f%.txt}.md"; done
    for i in {1..3}; do echo $((i * 2)) > "out$i"; done
    n=$(ls | wc -l); echo "$n files in $HOME: $?"
    CI=true NODE_ENV=test npm test
    NODE_OPTIONS=--max-old-space-size=4096 npm test
    GIT_PAGER=cat git log
    export CI=1; npm test
    STAGE=dev; export STAGE; set -e; npm test
    A=1 ls
    FOO=bar EMPTY= API_VERSION=1.2 FEATURES=a,b npm test
    env STAGE=test RETRY=true npm test
    set -euo pipefail; ls
    printf '%s\n' "$X"
    [ -z "$X" ] || [ "$X" = "$Y" ]
  `;
  refused`
    cat $X
    cat "src/$X"
    X=.env; cat $X
    X="a .env"; cat $X
    X='.e*'; cat $X
    X=~; cat "a/..$X"
    X=~; cat "a§{X#?}"
    X=a; cat "§{X:+.env}"
    X=a; cat "§{X/a/.env}"
    X=a.env; cat "§{X#"a"}"
    X=.enva; cat "§{X%a""}"
    X=a; [[ a ]]; X=.env; cat $X
    X=a; (ls); X=.env; cat $X
    X=.env; ls | X=a; cat $X
    X=a; ls | ls | X=.env; cat $X
    X=a; case a in a) X=.env;& b) cat $X;; esac
    X=a; Y=a; for f in b *.ts; do cat $X; X=$Y; Y=.env; done
    select f in a; do cat "$f"; done
    sh -c 'cat "$1"' sh .env a a
    sh -c 'cat "$X1"' sh a
    sh -c 'cat ".env"' sh a
    X=a; true && X=.env; cat $X
    X=.env; (X=a); cat $X
    X=.env; local X=a; cat $X
    X=a; read X; cat $X
    X=a; source a.sh; cat $X
    X=a; set -e; X=.env; cat $X
    X=a; shift; X=.env; cat $X
    sh -c 'shift; cat "$1"' sh a .env
    sh -c 'cat "$2"' a* .env b
    eval 'cat "$1"'
    X=a; printf -v X .env; cat $X
    X=.e; X+=nv; cat $X
    X=a; while true; do cat $X; X=.env; done
    X=a; f() { X=.env; }; f; cat $X
    X=a cat $X
    _=a; cat $_
    for f in a .env; do cat $f; done
    PATH=.; ls
    export PATH=.; ls
    for PATH in .; do ls; done
    read PATH
    declare PATH=.
    declare "X"=$Y
    wait -n -p PATH
    wait "$X"
    PATH=. read X
    env CI=a* ls
    IFS=/; ls
    env LD_PRELOAD=x ls
    GIT_SSH_COMMAND=x git push
    GIT_PAGER=x git log
    NODE_OPTIONS='--require ./x' npm test
    BASH_ENV=x bash -c ls
    npm_config_script_shell=x npm test
    UNHEARD_OF=./x npm test
    UNHEARD_OF=x.sh npm test
    UNHEARD_OF='touch x' npm test
    UNHEARD_OF=--delete npm test
    UNHEARD_OF=curl npm test
    UNHEARD_OF=$X npm test
    SED=x npm test
    TAC=x npm test
    UNHEARD_OF=pytest npm test
    git_trace=1 ls
    TEST_RUNNER=x npm test
    RSYNC_RSH=x npm test
    GCONV_PATH=x ls
    Npm_Config_Script_Shell=x npm test
    POSIXLY_CORRECT=1 ls
    env 'BASH_FUNC_ls%%=x' ls
    echo $GITHUB_TOKEN
    echo $NPM_AUTH
    set -a
    set -k
    set -e -k
    set
    export
    ls() { echo; }; ls
    show() { local f="$1"; cat "$f"; }; show a.txt
    f() { cat "$1"; }
    f() { f; }; f
    f() { ls; }; unset f; f
    for f in ~; do cat "/$f/../srv/app/a"; done
    for f in ~/a; do cat "src/$f"; done
  `;
});

describe("text that Bash evaluates", () => {
  refused`
    echo $((X))
    echo $(($X))
    echo $((1 + $@))
    echo $((§{@}))
    i=1; echo $((i + X))
    X=a1; echo $((X))
    X=1+a; echo $((X))
    a=1; b=2; echo $((a$b))
    a=1; b=2; echo $((§{a}b))
    ((X, i = 0))
    ((i = 1+X))
    ((i = X))
    for ((X; ; (1))); do for ((;;)); do ls; done; done
    X0=1; [[ X$# -eq 1 ]]
    X='a[$(touch x)]'; echo $((X))
    X='a[$(touch x)]'; ((X))
    X='a[$(touch x)]'; [[ $X -eq 1 ]]
    [[ 'a[$(touch x)]' -eq 1 ]]
    [[ -v 'a[$(touch x)]' ]]
    [[ -R 'a[$(touch x)]' ]]
    test -v 'a[$(touch x)]'
    [ "$X" "$Y" ]
    [ $X ]
    [ $X = b ]
    printf -v 'a[$(touch x)]' y
    printf "$X" y
    printf "$X"
    printf %n PATH
    printf "a$X" PATH
    read 'a[$(touch x)]'
    export 'a[$(touch x)]=1'
    declare 'a=($(touch x))'
    f() { local -n r=PATH; }; f
    declare -n r=PATH
    a['$(touch x)']=1
    a[1+X+1]=1
    a=(['$(touch x)']=1)
    echo §{a[X]}
    echo §{X:Y}
    echo §{a[1+X+1]}
    echo §{X:1:Y}
    echo §{X&Y}
    echo "§{!X}"
    echo "§{X@P}"
    echo "§{PATH:=.}"
    echo $[X]
    ((PATH = 0))
    i=1; ((RANDOM = i))
    ls {a}>x
  `;
});

describe("globs, where the disk cannot be seen", () => {
  allowed`
    ls *.ts
    wc -l src/*.ts *.md
    cat src/**/*.test.ts
    git add src/*.ts
    for f in *.ts; do wc -l "$f"; done
    cat '.e*' \*.x
    echo what?
  `;
  refused`
    cat .en?
    cat .e*
    cat "."en?
    cat .[e]nv
    cat .[[:alpha:]]nv
    cat .e[[:alpha:]][v]
    ls .*
    cat *
    cat key.p*
    mytool key.p*
    ls *a/../policy.json
    cat pol*
    cat *.json
    cat config/*/a
    cat c*/private/a.ts
    cat ../*/a.ts
    cat .?/x
    echo /etc/*
    for f in .e*; do cat "$f"; done
    for f in "."en?; do cat "$f"; done
    for f in *.ts; do cat $f; done
    for f in *.ts; do eval "echo $f"; done
    for f in .e*; do g=$f; cat "$g"; done
    git push origin *
    rg x *.ts
  `;
});

describe("scripts", () => {
  allowed`
    sed -n '1,20p' a.txt
    sed -n '/start/,/end/p;$=' a.txt
    sed -i 's/[a-z]*\/w/e/g; /^$/d' a.txt
    sed -i '' -e 's|/etc|/usr|' a.txt
    sed -i.bak -E 's#a(b)#\1#2' a.txt
    sed 's/[^/]*$//' a.txt
    sed '3a\ more; w x' a.txt
    awk -F: '$3 > 5 { print $1 "|" $2 }' a.txt
    awk '/error/ { n++ } END { print n }' a.txt
    jq -r --arg k /x '.env[$k]' a.json
  `;
  refused`
    sed 'w ../x' a.txt
    sed -n '1e touch x' a.txt
    sed 's/a/b/e' a.txt
    sed 's/a/b/w ../x' a.txt
    sed -e p -e 'r /etc/passwd' a.txt
    sed --expr='w ../x' a.txt
    sed 's/[/]/x/w y/' a.txt
    sed -f x.sed a.txt
    sed -i'../*' p a.txt
    sed -i.bak/../../x.bak p a.txt
    sed -in p policy.jso
    sed -i p .env
    awk 'BEGIN { system("touch x") }'
    awk '{ print > "../x" }' a.txt
    awk '{ print ";" | "sh" }' a.txt
    awk '/"/ { print > "x" } #"' a.txt
    awk 'BEGIN { getline x < "/etc/passwd" }'
    awk '{ print "a;b" > x }' a.txt
    awk '{a;print>x}' a.txt
    awk '{ print 1/2 > x/3 }' a.txt
    awk '@load "x"' a.txt
    awk '@ include "x"' a.txt
    jq ".$X" a.json
    jq -n '[env]'
    jq -n '$ENV'
    jq -n '$ ENV'
    jq -n env
    jq --rawfile k .env . a.json
  `;
});

describe("lines that could be read in two ways", () => {
  refused`
    ls )
    echo $(ls
    echo $(if)
    ls &&
    ls >
    ls \
    cat <<E⏎no end
    echo $(cat <<E⏎E touch x)⏎E⏎)
    cat <<E⏎E\⏎⏎touch x⏎E
    echo "$\⏎(touch x)"
    cat ".e$\⏎X"
    cat .e$\⏎X
    cat <<E⏎a\⏎b⏎E
    cat <<E⏎a⏎ E ) b⏎E
    cat <<a$b⏎x⏎a$b
    echo $(cat <<E⏎a⏎E)
    echo ´echo a\b´
    echo $((ls) )
    echo §{ ls; }
    ls !(a)
    echo $"x"
    cat $'\303\251'
    a=1; cat $a{b,c}
    ab=1; cat $ab{c,d}
    cat {x,{a}}b,.env}
    cat {a}b,.env}
    echo "§{X:-'}"'}"
  `;
});
