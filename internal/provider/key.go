package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"

	"trapstreet/internal/base/words"
)

// ProxyVar holds a step's address at the proxy. Below it, /@ENDPOINT/MODEL leads to an endpoint that no variable does.
const ProxyVar = "TRAP_PROXY"

// GoesByName reports whether tp's own client names the provider to the proxy, which then knows its address and puts in its key.
func (p Provider) GoesByName() bool { return len(p.BaseVars) == 0 }

// printedLasts is how long a key that a command printed is used. Such tokens expire, mostly after an hour.
const printedLasts = 10 * time.Minute

var printed = struct {
	sync.Mutex
	keys map[string]printedKey
}{keys: map[string]printedKey{}}

type printedKey struct {
	key string
	at  time.Time
}

// Key returns the one in a variable, or else the one that the KeyCommand prints.
func (p Provider) Key(ctx context.Context, getenv func(string) string) (string, error) {
	key := First(getenv, p.KeyVars...)
	switch {
	case key != "" || p.Keyless:
		return key, nil
	case p.KeyCommand == "" && len(p.KeyVars) == 0:
		return "", errors.New(p.Name + " can be reached only under tp run")
	case p.KeyCommand == "":
		return "", fmt.Errorf("%s is not set\nset it, or give tp run an --env-file that does", p.KeyVars[0])
	}
	printed.Lock()
	defer printed.Unlock()
	if last := printed.keys[p.KeyCommand]; time.Since(last.at) < printedLasts {
		return last.key, nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", p.KeyCommand)
	var said strings.Builder
	cmd.Dir, _ = os.UserHomeDir() // and not a task's folder, which could have a program of that name
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	out, err := cmd.Output()
	key = strings.TrimSpace(string(out))
	if err == nil && (key == "" || strings.ContainsFunc(key, unicode.IsControl)) {
		err = errors.New("it must print one line")
	}
	if err != nil {
		return "", fmt.Errorf("the command for the key of %s failed: %w\n%s", p.Name, err,
			cmp.Or(words.Short(strings.TrimSpace(said.String()), 300), "try it in a shell"))
	}
	printed.keys[p.KeyCommand] = printedKey{key, time.Now()}
	return key, nil
}

var keyHeaders = map[API]string{Messages: "X-Api-Key", Gemini: "X-Goog-Api-Key"}

// Authorize puts a key where the provider looks for one.
func (p Provider) Authorize(header http.Header, key string) {
	switch name := cmp.Or(p.KeyHeader, keyHeaders[p.API], "Authorization"); {
	case key == "":
	case name == "Authorization":
		header.Set(name, "Bearer "+key)
	default:
		header.Set(name, key)
	}
}
