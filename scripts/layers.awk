# Holds src/ to its architecture: includes point one way, and src/common knows of no OS. Given the
# output of "nm -A -g" for the library's objects in place of sources, it checks the calls: they point
# down the layers of src/common, and make no circle among the folders of src/unix or src/win.

BEGIN {
  split("base:1 seam:2 loop:3 system:4 io:4 work:5 proc:5 " \
    "ext:6 connect:6 sleep:6 datagram:6 files:6 chaos:6 " \
    "scope:7 threads:7 observe:7 watchdog:8 sim:8", layers, " ")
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

FILENAME !~ /^src\// && match($1, /\.dir\/src\/(unix|win)\/([a-z_]+\/)*/) {
  folder = substr($1, RSTART + 5, RLENGTH - 5)
  folders[folder] = 1
  if ($(NF - 1) == "U")
    back_end_uses[folder, $NF] = $1
  else
    back_end_home[$NF] = folder
}

# Prints each call to a folder from which calls lead back.
function check_circles(    use, parts, from, via, to, reaches) {
  for (use in back_end_uses) {
    split(use, parts, SUBSEP)
    if (parts[2] in back_end_home)
      reaches[parts[1], back_end_home[parts[2]]] = 1
  }
  for (via in folders)
    for (from in folders)
      for (to in folders)
        if ((from, via) in reaches && (via, to) in reaches)
          reaches[from, to] = 1
  for (use in back_end_uses) {
    split(use, parts, SUBSEP)
    to = parts[2] in back_end_home ? back_end_home[parts[2]] : parts[1]
    if (to != parts[1] && (to, parts[1]) in reaches) {
      printf "%s calls %s of %s, from which calls lead back\n", back_end_uses[use], parts[2], to
      failed = 1
    }
  }
}

END {
  check_circles()
  for (use in uses) {
    split(use, parts, " ")
    if (parts[2] in home && !may_use(parts[1], home[parts[2]])) {
      printf "%s calls %s of %s/, which is not below it\n", uses[use], parts[2], home[parts[2]]
      failed = 1
    }
  }
  exit failed
}
