# go test starts each package's tests through this, which logs their results.
here=$(dirname "$0")
program=$1
shift
case $program in
*.test) ;;
*) exec "$program" "$@" ;;
esac

echo "started $$" >>"$here/log"
# The profile is written after the last test, so an early exit leaves none.
{
  "$program" -test.v -test.memprofile="$here/$$.profile" "$@" 2>&1
  echo $? >"$here/$$.status"
} | tee "$here/$$.output"
sed -n 's/.*--- PASS: \([^ ]*\).*/passed \1/p; s/.*--- FAIL: \([^ ]*\).*/failed \1/p' "$here/$$.output" >>"$here/log"
case "$*" in
*-test.memprofile* | *-test.list*) touch "$here/$$.profile" ;;
esac
if [ -e "$here/$$.profile" ]; then
  echo "ended $$" >>"$here/log"
fi
exit "$(cat "$here/$$.status")"
