# Usage: sh watch.sh MARK PROGRAM ARGUMENT...
# Becomes the program, and leaves a watcher outside the sandbox. When descriptor 3 reaches its end, which a
# killed holder causes too, the watcher ends every process that carries the mark, and then the process group.

mark=$1
shift

marked_processes() {
  if [ -e /proc/self/limits ]; then
    grep -ls "^Max resident set .* $mark  *bytes" /proc/[0-9]*/limits
  else
    ps -axEww -o pid=,command= | awk "/[M]ILLWRIGHT_COMMAND=$mark/ { print \"/proc/\" \$1 }"
  fi
}

end_all() {
  # A process may fork while we look, and a zombie stays listed, so repeat until the list stands still.
  previous=
  while found=$(marked_processes); [ "$found" != "$previous" ]; do
    for file in $found; do
      process=${file#/proc/}
      kill -9 "${process%/limits}"
    done
    previous=$found
  done
  kill -9 0
}

(
  trap '' HUP INT TERM
  { read -r _ <&3; end_all; } > /dev/null 2>&1 4>&- &
)

exec "$@" 3<&-
