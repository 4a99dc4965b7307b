# Bash completion for spvt. Commands, options and passes are read from the program's own help.
# shellcheck shell=bash

# Each option of a command as a line: its spellings, and last what its value is called, if anything.
_spvt_options() {
  "$1" "$2" --help 2>/dev/null |
    sed -nE 's/^ +((-.), )?(--[a-z-]+)( ([^ ]+))?(  .*)?$/\3 \2 =\5/p'
}

_spvt_offer() {
  mapfile -t COMPREPLY < <(compgen "$@")
}

_spvt() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 options value
  COMPREPLY=()
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    value=$("$program" --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p')
    _spvt_offer -W "$value --help --version" -- "$current"
    return
  fi

  # Bash makes three words of --option=value.
  [[ $current == = ]] && current=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  options=$(_spvt_options "$program" "${COMP_WORDS[1]}")
  value=$(awk -v name="$previous" '$1 == name || $2 == name { print substr($NF, 2) }' <<<"$options")
  case $value in
  *\|*) _spvt_offer -W "${value//|/ }" -- "$current" ;;
  A,B | PASS)
    value=$("$program" opt --list-passes | cut -d ' ' -f 1)
    _spvt_offer -P "${current%"${current##*,}"}" -W "$value" -- "${current##*,}"
    ;;
  '') [[ $current == -* ]] && _spvt_offer -W "$(cut -d = -f 1 <<<"$options")" -- "$current" ;;
  esac
  return 0
}

# Where nothing is offered, bash completes file names.
complete -o default -F _spvt spvt
