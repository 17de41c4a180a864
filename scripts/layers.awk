# Holds src/ to its architecture: includes point one way, and src/common knows of no OS. Given the
# output of "nm -A -g" for the objects of src/common in place of sources, it checks the calls.

BEGIN {
  split("base:1 seam:2 loop:3 system:4 io:4 work:5 proc:5 ext:6 datagram:6 files:6 scope:7 threads:7 observe:7 sim:8", layers, " ")
  for (each in layers) {
    split(layers[each], parts, ":")
    rank[parts[1]] = parts[2]
  }
  iso_headers = "^(assert|ctype|errno|float|inttypes|limits|math|signal|stdalign|stdarg|stdatomic" \
    "|stdbool|stddef|stdint|stdio|stdlib|stdnoreturn|string|time|wchar)\\.h$"
  os_macros = "_WIN(32|64)|__(MINGW|CYGWIN|APPLE|MACH|GLIBC|linux|unix|sun|illumos)|BSD__|__DragonFly"
}

function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, FNR, why
  failed = 1
}

function may_use(from, to) {
  return from == to || rank[to] < rank[from]
}

function check_include(header,    steps, from, to) {
  split(FILENAME, steps, "/")
  from = steps[3]
  to = header
  if (header ~ iso_headers || header ~ /^x?uv[.\/]/ || header ~ /^(platform|intrin)\.h$/)
    return
  if (!sub(/\/.*/, "", to) || !(to in rank))
    refuse("common code includes " header ", which is neither ISO C nor a layer's header")
  else if (!(from in rank))
    refuse(from "/ is not a layer")
  else if (!may_use(from, to))
    refuse(from "/ includes " header ", which is not below it")
}

/^#[ ]*include *["<]\.\./ {
  refuse("a relative include hides which layer it reaches")
}

FILENAME ~ /^src\/common\// && /^#[ ]*include/ {
  split($0, pieces, /["<>]/)
  check_include(pieces[2])
}

FILENAME ~ /^src\/common\// && /^#[ ]*(if|elif)/ && $0 ~ os_macros {
  refuse("common code has an OS conditional")
}

FILENAME !~ /^src\// && match($1, /src\/common\/[a-z]+\//) {
  layer = substr($1, RSTART + 11, RLENGTH - 12)
  if ($2 == "U")
    uses[layer " " $3] = $1
  else
    home[$3] = layer
}

END {
  for (use in uses) {
    split(use, parts, " ")
    if (parts[2] in home && !may_use(parts[1], home[parts[2]])) {
      printf "%s calls %s of %s/, which is not below it\n", uses[use], parts[2], home[parts[2]]
      failed = 1
    }
  }
  exit failed
}
