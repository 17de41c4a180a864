# shellcheck shell=sh
# The manual: the API reference is whole and current, links lead somewhere, and programs run.

need python3
build_release xuv

pages=$(find . docs examples bench -maxdepth 1 -name '*.md')
status=0
scripts/docs/reference.py --check || status=1
# shellcheck disable=SC2086 # One path to a word.
{
  scripts/docs/links.py $pages || status=1
  scripts/docs/programs.py build/release/libxuv.so $pages || status=1
}
sed -n 's/.*DIFFERS("\([^"]*\)").*/\1/p' test/api/*.c | sort -u | while read -r key; do
  grep -qF "\`$key\`" docs/compatibility.md || die "docs/compatibility.md does not list $key"
done || status=1
[ $status -eq 0 ]
