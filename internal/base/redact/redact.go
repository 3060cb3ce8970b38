// Package redact takes keys out of what programs have printed. The keys are held in memory alone.
// A mask is as long as what it covers, so a file is changed in place, whatever its size.
package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"trapstreet/internal/base/buffers"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
)

// Mask starts the text that stands where a key was.
const Mask = "[redacted]"

const (
	shortest = 12
	// startBytes of a key are enough to find it, so that one which was cut short is found too.
	startBytes = 24
	longest    = 8 << 10
)

var (
	secretName = lazyregexp.New(`(?i)(_KEY|APIKEY|_TOKEN|_SECRET|_PASSWORD)(_?\d+)?$`)
	// A name such as TOKEN_MODEL only hints at a secret, so there the value must look like one too.
	hintingName = lazyregexp.New(`(?i)KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|(^|_)(PAT|PASS)(_|$)`)
	issued      = lazyregexp.New(`^(sk-|gh[pousr]_|github_pat_|glpat-|AIza|hf_|gsk_|xai-)`)
	unbroken    = lazyregexp.New(`[A-Za-z0-9]{16,}`)
)

// InVars picks the values that look secret out of NAME=value entries, by their names.
func InVars(vars []string) map[string]string {
	found := map[string]string{}
	for _, entry := range vars {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); secretName.MatchString(name) && len(value) >= shortest {
			found[name] = value
		}
	}
	return found
}

// Keys are the values to take out. The zero value has none. It is safe for concurrent use.
type Keys struct {
	mu   sync.RWMutex
	keys [][]byte
}

// Add notes a key. A number or a file's path is none.
func (k *Keys) Add(key string) {
	// JSON would escape these, and masking an escape could break it.
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '"' || r == '\\' }) {
		k.add(part)
	}
}

func (k *Keys) add(key string) {
	key = key[:min(len(key), longest)]
	isKnown := func(known []byte) bool { return string(known) == key }
	if len(key) < shortest || slices.ContainsFunc(k.all(), isKnown) || strings.Trim(key, "0123456789.-") == "" ||
		filepath.IsAbs(key) && paths.Exists(key) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keys = append(k.keys, []byte(key))
}

// AddVars notes the keys among NAME=value entries.
func (k *Keys) AddVars(vars []string) {
	for _, key := range InVars(vars) {
		k.Add(key)
	}
	for _, entry := range vars {
		name, value, _ := strings.Cut(entry, "=")
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",;'\"[] \n", r) }) {
			if address, err := url.Parse(part); err == nil && address.Host != "" {
				password, _ := address.User.Password()
				k.Add(password)
			} else if looksRandom(part) && (issued.MatchString(part) || hintingName.MatchString(name)) {
				k.Add(part)
			}
		}
	}
}

func looksRandom(text string) bool {
	return slices.ContainsFunc(unbroken.FindAllString(text, -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") || run != strings.ToLower(run) && run != strings.ToUpper(run)
	})
}

func (k *Keys) all() [][]byte {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.keys
}

// find returns the places of keys that start before an offset, as start and end.
func (k *Keys) find(text []byte, before int) (spans [][2]int) {
	for _, key := range k.all() {
		start := key[:min(len(key), startBytes)]
		for from := 0; ; {
			at := bytes.Index(text[from:], start)
			if at += from; at < from || at >= before {
				break
			}
			for from = at + len(start); from < len(text) && from-at < len(key) && text[from] == key[from-at]; {
				from++
			}
			spans = append(spans, [2]int{at, from})
		}
	}
	return spans
}

func mask(span [2]int) []byte {
	return append([]byte(Mask), bytes.Repeat([]byte("*"), span[1]-span[0]-len(Mask))...)
}

// Bytes returns the text without keys. It is a copy if there were any.
func (k *Keys) Bytes(text []byte) []byte {
	spans := k.find(text, len(text))
	if len(spans) > 0 {
		text = bytes.Clone(text)
	}
	for _, span := range spans {
		copy(text[span[0]:], mask(span))
	}
	return text
}

// JSON is Bytes for a value whose strings may hold a key in escaped form.
func (k *Keys) JSON(value jsonval.Value) jsonval.Value {
	value = k.Bytes(value)
	if len(k.all()) == 0 || !bytes.ContainsRune(value, '\\') {
		return value
	}
	var plain any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	if text := value.Unescaped(); len(k.find(text, len(text))) > 0 && decoder.Decode(&plain) == nil {
		return k.Bytes(jsonval.Of(plain))
	}
	return value
}

// InFolder reports whether any file below a folder holds a key.
func (k *Keys) InFolder(dir string) (bool, error) {
	found := false
	err := k.walk(dir, func(string, int64, [2]int) error {
		found = true
		return filepath.SkipAll
	})
	return found, err
}

// Folder masks the keys in all files below a folder.
func (k *Keys) Folder(dir string) error {
	return k.walk(dir, func(path string, offset int64, span [2]int) error {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		// A hard link may be to a file of the user's own, such as the one that holds the key.
		if info.Mode()&0o200 == 0 || info.Sys().(*syscall.Stat_t).Nlink > 1 {
			if err := filecopy.File(path, path+".masked"); err != nil {
				return err
			}
			if err := os.Rename(path+".masked", path); err != nil {
				return err
			}
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteAt(mask(span), offset+int64(span[0]))
		return errors.Join(err, file.Close())
	})
}

// walk reads files in pieces that overlap by the length of a key. It follows no link.
func (k *Keys) walk(dir string, found func(path string, offset int64, span [2]int) error) error {
	if len(k.all()) == 0 {
		return nil
	}
	buffer := buffers.Pool{}.Get()
	defer buffers.Pool{}.Put(buffer)
	piece := len(buffer) - longest
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var file *os.File
		if err == nil && entry.Type().IsRegular() {
			file, err = os.Open(path)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) { // nor can it be published
			return nil
		}
		if file == nil {
			return err
		}
		defer file.Close()
		for offset := int64(0); ; offset += int64(piece) {
			n, err := file.ReadAt(buffer, offset)
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			for _, span := range k.find(buffer[:n], piece) {
				if err := found(path, offset, span); err != nil {
					return err
				}
			}
			if n <= piece {
				return nil
			}
		}
	})
}

// Issued masks what looks like a key by itself, in a text that is about to be published.
func Issued(text string) string {
	var keys Keys
	keys.AddVars([]string{"=" + text, "=" + strings.NewReplacer("=", " ", ":", " ", "(", " ", ")", " ").Replace(text)})
	return string(keys.Bytes([]byte(text)))
}
