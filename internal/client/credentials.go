package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/words"
)

// DefaultServer is the public leaderboard.
const DefaultServer = "https://trapstreet.run"

// The variables that override stored logins.
const (
	ServerVar = "TRAPSTREET_URL"
	TokenVar  = "TRAPSTREET_API_KEY"
)

// login is one server's entry. It may have keys besides api_key, which are kept.
type login map[string]any

type credentials struct {
	Version int              `json:"version"`
	Logins  map[string]login `json:"credentials"`
	// Server and Token are the older form, which held one login.
	Server string `json:"server,omitempty"`
	Token  string `json:"api_key,omitempty"`
}

// CredentialsPath is where logins are stored. The Python tool uses the same file.
func CredentialsPath() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".config", "trapstreet", "auth.json")
}

func loadCredentials() (credentials, error) {
	var stored credentials
	text, err := textfile.Read(CredentialsPath(), 1<<20)
	if err == nil && strings.TrimSpace(string(text)) != "" {
		err = json.Unmarshal(text, &stored)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return stored, fmt.Errorf("cannot read %s: %w\nrepair or remove the file, then run: tp auth login",
			CredentialsPath(), err)
	}
	current := credentials{Version: 2, Logins: map[string]login{}}
	if stored.Token != "" {
		current.Logins[serverKey(cmp.Or(stored.Server, DefaultServer))] = login{"api_key": stored.Token}
	}
	for server, entry := range stored.Logins {
		current.Logins[serverKey(server)] = entry
	}
	return current, nil
}

func serverKey(server string) string {
	server = strings.TrimRight(strings.TrimSpace(server), "/")
	if address, err := url.Parse(server); err == nil {
		address.Host = strings.ToLower(address.Host)
		return address.String()
	}
	return server
}

// Connect chooses the server and its token. A stored token goes to its own server and no other.
func Connect(serverFlag, version string) (*Client, error) {
	c := &Client{Version: version, Server: cmp.Or(serverFlag, os.Getenv(ServerVar)), Token: strings.TrimSpace(os.Getenv(TokenVar))}
	stored, err := loadCredentials()
	if err != nil && c.Token == "" {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(stored.Logins))
	switch {
	case c.Server != "":
	case c.Token == "" && len(known) == 1:
		c.Server = known[0]
	case c.Token != "" && slices.ContainsFunc(known, func(server string) bool { return server != DefaultServer }):
		// The token may be for a private server, and must not go to the public one by mistake.
		return nil, fmt.Errorf("%s does not say which server it is for, and you are logged in to %s\nset %s too", TokenVar, words.Some(known), ServerVar)
	}
	c.Server = serverKey(cmp.Or(c.Server, DefaultServer))
	if address, err := url.Parse(c.Server); err != nil || address.Host == "" ||
		address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a server's address\nwrite it in full, such as http://localhost:8080", c.Server)
	}
	if c.Token == "" {
		c.Token, _ = stored.Logins[c.Server]["api_key"].(string)
	}
	return c, nil
}

// Remember stores the client's token for its server.
func (c *Client) Remember(ctx context.Context) error {
	return changeCredentials(ctx, func(logins map[string]login) { logins[c.Server] = login{"api_key": c.Token} })
}

// Forget removes the server's stored token, and reports whether there was one.
func (c *Client) Forget(ctx context.Context) (had bool, err error) {
	err = changeCredentials(ctx, func(logins map[string]login) {
		_, had = logins[c.Server]
		delete(logins, c.Server)
	})
	return had, err
}

func changeCredentials(ctx context.Context, change func(map[string]login)) error {
	dir := filepath.Dir(CredentialsPath())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return filelock.With(ctx, dir, func() error {
		stored, err := loadCredentials()
		if err != nil {
			return err
		}
		change(stored.Logins)
		return atomicfile.WritePrivate(CredentialsPath(), []byte(jsonval.Of(stored).Indented()+"\n"))
	})
}
