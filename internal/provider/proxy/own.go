package proxy

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/provider"
)

// OwnSetting is a value that a program gives a variable for itself, and the file that it is in.
type OwnSetting struct{ Value, File string }

const largestRead = 8 << 20

var (
	// dotenvLine is read by a pattern, so that one line which tp cannot parse hides no other.
	dotenvLine = lazyregexp.New(`(?m)^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*[=:][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|["']?([^\s"'#]\S*))`)
	// defaultInCode matches getenv("NAME", "http…"), setdefault, NAME ?? "http…" and ${NAME:-http…}.
	defaultInCode = lazyregexp.New(`\b([A-Z_]+)["']?[\])]?\s*(?:,(?:\s*default\s*=)?|\|\|=?|\?\?=?|or\b|:?[-]|:=)\s*f?["'` + "`" + `]?(https?://[^\s"'` + "`" + `})]+)`)
)

// FindOwnSettings reads what a program would set for itself: the dotenv files that its loaders find
// from these folders, and the defaults in its code.
func FindOwnSettings(dirs, code []string) map[string]OwnSetting {
	own := map[string]OwnSetting{}
	read := func(path string, pattern lazyregexp.Regexp, isCode bool) {
		raw, _ := os.ReadFile(path)
		text, err := textfile.Decode(raw)
		if err != nil {
			text = raw
		}
		if isCode && !bytes.Contains(text, []byte("_API_")) && !bytes.Contains(text, []byte("_BASE_URL")) {
			return
		}
		for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
			// Of two values, one that leads elsewhere is the one that must not be overridden.
			name := match[1]
			if earlier := httpAddress(own[name].Value); own[name].Value == "" || earlier != nil && provider.At(earlier) != "" {
				own[name] = OwnSetting{strings.Join(match[2:], ""), path}
			}
		}
	}
	for _, path := range dotenvFiles(dirs) {
		read(path, dotenvLine, false)
	}
	for _, path := range code {
		read(path, defaultInCode, true)
	}
	return own
}

// FindSigns names, for each provider that some code shows signs of, the first file that does.
func FindSigns(code []string) map[string]string {
	signs := map[string]string{}
	for _, path := range code {
		raw, _ := os.ReadFile(path)
		if !mentionsAny(raw) {
			continue
		}
		// A default for one of the variables is no way round the proxy, where that is set.
		text := defaultInCode.ReplaceAllString(string(raw), "")
		for _, known := range provider.All {
			if signs[known.Name] == "" && provider.Matches(known.Signs, text) {
				signs[known.Name] = path
			}
		}
	}
	return signs
}

// mentionsAny is far quicker than the patterns, which only match a file that names their provider in some way.
func mentionsAny(code []byte) bool {
	code = bytes.ToLower(code)
	return slices.ContainsFunc(provider.All, func(known provider.Provider) bool {
		host := strings.TrimPrefix(known.Default, "https://")
		host, _, _ = strings.Cut(host, "/")
		return known.Signs != "" && (bytes.Contains(code, []byte(known.Name)) || host != "" && bytes.Contains(code, []byte(host)))
	})
}

// dotenvFiles lists those in the folders, and the nearest .env above each that has none.
func dotenvFiles(dirs []string) (files []string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := strings.ToLower(entry.Name())
			isSample := slices.ContainsFunc([]string{"example", "sample", "template", "dist"}, func(word string) bool {
				return strings.Contains(name, word)
			})
			if (strings.HasPrefix(name, ".env.") || strings.HasSuffix(name, ".env")) && !isSample {
				files = append(files, filepath.Join(dir, entry.Name()))
			}
		}
		for !paths.Exists(dir+"/.env") && dir != "/" {
			dir = filepath.Dir(dir)
		}
		files = append(files, filepath.Join(dir, ".env"))
	}
	return slices.DeleteFunc(files, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || info.Size() > largestRead
	})
}
