# Holds src/ to its architecture: includes point one way, and src/common knows of no OS.

BEGIN {
  split("base:1 seam:2 loop:3 io:4 work:4 proc:4 system:4 ext:5 observe:6", layers, " ")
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
  else if (rank[to] > rank[from])
    refuse(from "/ includes " header ", which is above it")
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

END {
  exit failed
}
