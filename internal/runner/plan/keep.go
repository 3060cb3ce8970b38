package plan

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/workspace"
)

// A run keeps files of up to maxKeptFile bytes, and maxKeptBytes in all.
const (
	maxKeptFile  = 256 << 10
	maxKeptBytes = 16 << 20
)

// secretFile is the name of a dotenv file, or of one that holds keys.
var secretFile = lazyregexp.New(`(?i)^(\.env.*|.*\.env(\..*)?|.*\.(pem|key|p12|pfx)|id_(rsa|dsa|ecdsa|ed25519).*|\.(netrc|npmrc|pypirc)|` +
	`\.?(secrets?|credentials?)(\..*)?)$`)

// keepFiles stores the solution's small text files in the workspace, with any keys in them masked.
func (p *Plan) keepFiles() (workspace.Kept, error) {
	var keys redact.Keys
	keys.AddVars(p.Vars)
	kept := workspace.Kept{}
	room := int64(maxKeptBytes)
	for _, name := range p.worthKeeping() {
		path := filepath.Join(p.solution.dir, name)
		info, err := os.Stat(path)
		if err != nil || info.Size() > min(maxKeptFile, room) || p.isSecret(path) {
			continue
		}
		raw, errRead := os.ReadFile(path)
		text, errText := textfile.Decode(raw)
		if cmp.Or(errRead, errText) != nil || bytes.IndexByte(text, 0) >= 0 || bytes.Contains(text, []byte("PRIVATE KEY-----")) {
			continue
		}
		if masked := keys.Source(text); !bytes.Equal(masked, text) {
			raw = masked
		}
		if kept[name], err = p.Sources.Series.Keep(raw); err != nil {
			return nil, err
		}
		room -= info.Size()
	}
	return kept, nil
}

// worthKeeping lists the fingerprint's files, with prompts and settings before code in case there is no room for all.
func (p *Plan) worthKeeping() []string {
	names := slices.Sorted(maps.Keys(p.SolutionCode.Files))
	rank := func(name string) int {
		if slices.Contains(p.solution.reads, filepath.Join(p.solution.dir, name)) || settingsName.MatchString(name) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	if p.Sources.Bare == nil {
		return append([]string{config.SolutionFile}, names...)
	}
	return names
}

func (p *Plan) isSecret(path string) bool {
	resolved := paths.Resolved(path)
	return secretFile.MatchString(filepath.Base(path)) || secretFile.MatchString(filepath.Base(resolved)) ||
		p.EnvFile != "" && resolved == paths.Resolved(p.EnvFile)
}
