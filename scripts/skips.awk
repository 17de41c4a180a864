# Usage: awk -v platforms='NAME...' -f skips.awk test/skips.txt LOG
# Sums up the tests' output in LOG, and fails on a skip that is not listed for one of the platforms.

BEGIN { split(platforms " any", names) }

{ sub(/\r$/, "") }

# The list.
NR == FNR && /^\[/ {
  heading = " " substr($0, 2, length($0) - 2) " "
  applies = 0
  for (i in names)
    applies += index(heading, " " names[i] " ") > 0
  next
}
NR == FNR {
  if (applies && !/^(#|$)/)
    listed[$0] = 1
  next
}

# The log.
/^[0-9]+\/[0-9]+ Test: / { program = $3 " " }
/: [0-9]+ passed, [0-9]+ skipped, [0-9]+ failed$/ {
  passed += $(NF - 5)
  skipped += $(NF - 3)
  failed += $(NF - 1)
}
match($0, /SKIP [^ :]+: /) {
  test = program substr($0, RSTART + 5, RLENGTH - 7)
  reason = substr($0, RSTART + RLENGTH)
  sub(/: .*/, "", reason) # What follows a colon is detail.
  if (!count[reason]++)
    reasons[++kinds] = reason
  if (!(reason in listed))
    unlisted = unlisted "  " test ": " reason "\n"
}

END {
  if (passed + skipped + failed)
    printf "In the Check programs: %d passed, %d skipped, %d failed.\n", passed, skipped, failed
  if (kinds)
    print "Skipped, and so not tested here:"
  for (i = 1; i <= kinds; i++)
    printf "%6d  %s\n", count[reasons[i]], reasons[i]
  if (unlisted) {
    printf "FAILED: test/skips.txt does not list these skips for [%s]:\n%s", platforms, unlisted
    exit 1
  }
}
