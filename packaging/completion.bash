# shellcheck shell=bash
# Completes hetc's options and archs. It asks the compiler, so it also knows those of plugins.

_hetc_options() {
  "$1" --help | sed -E -n 's/^  (-[^ <,]*).*/\1/p'
  "$1" "--autocomplete=$2" | cut -f1
}

_hetc_archs() {
  "$1" --list-plugins | sed -n 's/^ *archs: //p'
  echo native
}

_hetc() {
  local line=${COMP_LINE:0:COMP_POINT} program=${1/#\~/~} word words
  word=${line##*[[:space:]]}
  COMPREPLY=()
  case $word in
    --offload-arch=* | --no-offload-arch=*)
      # Bash replaces only what follows the `=`.
      word=${word#*=}
      mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" \
        -W "$(_hetc_archs "$program" 2>/dev/null)" -- "${word##*,}")
      ;;
    -*=*) mapfile -t COMPREPLY < <("$program" "--autocomplete=$word" 2>/dev/null | cut -f1 | grep .) ;;
    -*)
      words=$(_hetc_options "$program" "$word" 2>/dev/null)
      mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
      [[ ${#COMPREPLY[@]} -ne 1 || ${COMPREPLY[0]} != *= ]] || compopt -o nospace 2>/dev/null
      ;;
  esac
  return 0
}

complete -o default -F _hetc hetc hetc++ hetfort
