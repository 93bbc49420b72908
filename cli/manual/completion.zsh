#compdef hashjit
# Completion for hashjit in zsh. The command itself says what may come next.

local program=${${(Q)words[1]}/#\~\//$HOME/} line word meaning
local -a lines whole unfinished
lines=(${(f)"$($program --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})

if [[ $lines[1] == '(files)' ]]; then
  compset -P '--[^=]#='
  _files
  return
fi

for line in $lines; do
  word=${line%%$'\t'*}
  meaning=${line#*$'\t'}
  # A word such as rounds= or fixed: goes on, so it gets no space after it.
  if [[ $word == *[=:] ]]; then
    unfinished+=("${word//:/\\:}${meaning:+:$meaning}")
  else
    whole+=("${word//:/\\:}${meaning:+:$meaning}")
  fi
done
_describe 'hashjit argument' whole -- unfinished -S ''
