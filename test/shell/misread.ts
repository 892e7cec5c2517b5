import { linesIn } from "./judge.ts";

/**
 * Lines that parse with no error and seem to stay within the policy. In Bash 5.2 each runs `beta` or reads a file out of scope.
 * The environment holds `v=tag`.
 */
export const misread = linesIn`
  echo §{v/$(echo /; beta)}
  echo §{v/<(alpha a/b; beta)}
  w='x[$(beta)]'; echo §{v/$((((1))/w))}
  ( echo §{x:-<(cat } .env) #} )
  echo "§{x:-<(echo }"'$(beta)'")}"
  echo "§{x:-"$\(beta)"}"
  echo "§{x:-"$"(beta)}"
  cat <<E⏎§{x:-"$\(beta)"}⏎E
  echo "§{x:-"{$,}(beta)"}"
  echo "´cat "{.env,a}"´"
  w='x[$(beta)]'; echo {$,}[w]
  f=.env; cat {$,}f
  echo {a,$$'\'}; beta; #'}
  a=({a,@(x)} '⏎beta⏎')
  a=(<(beta))y
  a=\⏎(<(beta))y
  IFS=(x)#$(beta) read a
  declare f={a,.env}; cat "$f"
  w='x[$(beta)]'; declare f={$,}[w]
  a=(1); declare a="$(echo '($(beta))')"
  a=(1); declare a+='($(beta))'
  bash -c $'echo # \⏎beta'
  >&-beta alpha
  cat <& -.env
  99999999999>a alpha
  w='x[$(beta)]'; echo {a["w"]}>/dev/null
  w='x[$(beta)]'; echo {a[$(echo w)]}>/dev/null
  a=x; ab=.env; cat $a\⏎b
  a=x; ab=.env; cat "$a\⏎b"
  echo='x[$(beta)]'; (\⏎(echo))
  echo='x[$(beta)]'; echo $(\⏎(echo))
  ((echo '$(beta)' §{x:-(} ) #))⏎)
  true || echo <((alpha #)); beta⏎))
  echo "$( ((alpha) #'⏎) #'))⏎beta)"
  echo "$([[ a =~ a|#'⏎' ]] #')⏎beta)"
  cat <<E<(alpha)⏎E⏎echo '$(beta)'
  cat <<E\⏎>(alpha)⏎E⏎echo '$(beta)'
  echo "$$("'")$(beta)"'
  echo "$$\⏎("'")$(beta)"'
  echo "$§{"'"}$(beta)"'
  [[ a =~ \$'\' ]]; beta; #' ]]
  [[ a =~ $$'\' ]]; beta; #' ]]
  [[ a =~ (a<\⏎(beta)) ]]
  echo "$(time case a in a) echo '$(beta)';; esac)"
  echo "$(⏎! time case a in a) echo '$(beta)';; esac && true)"
  echo $(a=(\; '⏎beta⏎'))
  echo {a,$['$(beta)'[]} #]
  g=.env⏎echo <<E; g=a⏎´⏎E⏎cat $g
  cat <<'E'; a=(⏎'⏎E⏎$(beta) #'⏎)⏎E
  cat <\⏎<'E'; a=(⏎'⏎E⏎$(beta) #'⏎)⏎E
  echo $(cat << -E⏎E⏎beta⏎-E⏎)
  echo "$([[ a =~ ($'$(beta)') ]])"
  g=.env⏎[[ a =~ (§{v^) ]]; g=a⏎cat $g
  g=.env⏎a=()$() g=a⏎cat $g
  g=.env⏎echo $((1/0)); g=a⏎cat $g
  g=.env⏎echo $((1/0)); \⏎g=a⏎cat $g
  g=.env⏎echo §{g:0:-5}; cat <<E; g=a⏎E⏎cat $g
  g=.env⏎echo §{1a}; g=a⏎cat $g
  g=a⏎{ g=.env; echo $((08)); exit; }; g=a⏎cat $g
  echo $((1/0)); cd sub && g=a || exit⏎cat ../a
  g=.env⏎echo {a,b}"´echo '$('´"; g=a⏎cat $g
  g=.env; g=1 declare g=a; cat $g
  g=.env; g=1 eval g=a && cat $g
  g=.env; eval 'echo $((1/0)); g=a'; cat $g
  g=.env; eval '[[ > ]]; g=a'; cat $g
  g=a; eval 'g=.env⏎[[ > ]]; g=a'; cat $g
`;
