# Completion for hashjit in bash. The command itself says what may come next.
# shellcheck shell=bash

_hashjit() {
  # COMP_WORDS is also split at = and :, so the line is split afresh. Backslashes must quote spaces.
  local line=${COMP_LINE:0:COMP_POINT} words word
  # shellcheck disable=SC2162
  read -a words <<<"$line"
  [[ -n $2 || $line != *[[:space:]] ]] || words+=("")

  # The reply replaces only $2, the part of the last word after any = or :.
  local kept=$((${#words[-1]} > ${#2} ? ${#words[-1]} - ${#2} : 0))
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    if [[ $word == "(files)" ]]; then
      compopt -o default
    else
      COMPREPLY+=("${word:kept}")
      [[ $word != *[=:] ]] || compopt -o nospace
    fi
  done < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
}

complete -F _hashjit hashjit
