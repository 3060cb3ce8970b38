# Compiles the standard packages that the tests need, and nothing of the solution's. It prints a line if any was new.
packages=$(go list -e -deps -test -f '{{if .Standard}}{{.ImportPath}}{{end}}' ./... 2>/dev/null | grep -v 'internal\|^vendor/\| ' | sort -u)
done="$GOCACHE/has-$( (go version; echo "$packages") | cksum | tr -d ' ')"
[ -e "$done" ] && exit
cd "$(mktemp -d)" || exit
echo 'module libraries' >go.mod
{
  echo 'package libraries'
  for package in $packages; do echo "import _ \"$package\""; done
} >all_test.go
GOFLAGS='' go test >/dev/null 2>&1 && touch "$done" && echo compiled
