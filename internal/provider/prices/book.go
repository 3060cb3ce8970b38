package prices

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
)

const (
	// DefaultSource is where Update gets Pydantic's genai-prices.
	DefaultSource = "https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json"
	// FileVar names a user's own price file, in place of the default one.
	FileVar = "TRAP_PRICES"

	builtInDate  = "2026-11-17"
	maxListBytes = 16 << 20
)

//go:embed builtin.yaml
var builtIn []byte

// Book is the lists in use: the user's own, then the newer of the downloaded and the built-in one.
type Book struct {
	// lists reads the large ones only when a price is first needed.
	lists func() []*list
}

// OwnPath is where a user's own prices are looked for.
func OwnPath() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv(FileVar), filepath.Join(home, ".config", "trapstreet", "prices.yaml"))
}

func cachePath() string {
	dir, _ := os.UserCacheDir()
	return filepath.Join(dir, "trapstreet", "genai-prices.json")
}

// Open reads the user's own prices at once, so that a mistake in them costs no run.
// The file may be empty, for the default one.
func Open(ownFile string, warn func(string)) (*Book, error) {
	var lists []*list
	path := cmp.Or(ownFile, OwnPath())
	switch own, err := readList(path); {
	case err == nil:
		own.name = "own file " + filepath.Base(path)
		lists = append(lists, own)
	case !errors.Is(err, fs.ErrNotExist) || ownFile != "" || os.Getenv(FileVar) != "":
		return nil, err
	}
	ofEndpoints, err := endpointsList()
	if err != nil {
		return nil, err
	}
	lists = append(lists, ofEndpoints)
	return &Book{sync.OnceValue(func() []*list { return append(lists, publicLists(warn)...) })}, nil
}

// Public is a book without the user's own prices.
func Public(warn func(string)) *Book {
	return &Book{sync.OnceValue(func() []*list { return publicLists(warn) })}
}

// lineNumber is one of the text that endpointsList makes, and not of the file.
var lineNumber = lazyregexp.New(`^line \d+: `)

// endpointsList has the prices in the user's file of endpoints.
func endpointsList() (*list, error) {
	own, err := provider.OwnEndpoints()
	if err != nil || len(own) == 0 {
		return &list{}, err
	}
	table := map[string]map[string]any{}
	for _, each := range own {
		table[each.Name] = each.Prices
	}
	text, err := yaml.Marshal(table)
	if err != nil {
		return nil, err
	}
	l, err := parseTable(text, slices.Collect(maps.Keys(table))...)
	if err != nil {
		what, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("%s: under prices: %s\nwrite, for example: prices: {my-model: {input: 0.5, output: 2}}",
			paths.Short(provider.EndpointsPath()), lineNumber.ReplaceAllString(what, ""))
	}
	l.name = "own file " + filepath.Base(provider.EndpointsPath())
	return l, nil
}

// publicLists returns the built-in list and any downloaded one, the newer first.
func publicLists(warn func(string)) []*list {
	table, _ := parseTable(builtIn) // a test reads it
	table.name = "built-in " + builtInDate
	info, err := os.Stat(cachePath())
	if err != nil {
		return []*list{table}
	}
	downloaded, err := readList(cachePath())
	if err != nil {
		warn(cachePath() + " is damaged, and is not used\nrun: tp prices update")
		return []*list{table}
	}
	date := info.ModTime().UTC().Format(time.DateOnly)
	downloaded.name = "genai-prices " + date
	if date < builtInDate {
		return []*list{table, downloaded}
	}
	return []*list{downloaded, table}
}

func readList(path string) (l *list, err error) {
	text, err := textfile.Read(path, maxListBytes)
	switch {
	case err != nil:
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")):
		l, err = parseGenAI(text)
	default:
		if _, err := config.ParseYAML(path, text); err != nil {
			return nil, err
		}
		l, err = parseTable(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", paths.Short(path), err)
	}
	return l, nil
}

func (b *Book) find(seller, model string) (e entry, listName string, found bool) {
	model = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(model)), "models/")
	for _, l := range b.lists() {
		if e, found = l.find(seller, model); found {
			return e, l.name, true
		}
	}
	return entry{}, "", false
}

// tierRanges are the least and the most that a tier is known to cost, as multiples of the standard
// price. No list has their rates. The least is what a report can claim, and the most is what a budget counts.
var tierRanges = map[string][2]float64{"flex": {0, 1}, "batch": {0, 1}, "priority": {1, 2.5}, "fast": {1, 6}, "us": {1, 1.1}}

// Price gives a call its price, unless it has one or none is known.
func (b *Book) Price(call *report.Call) {
	if call.USD != nil {
		return
	}
	e, name, found := b.find(call.Seller, call.Model)
	if !found {
		return
	}
	ratesFor := func(u report.Usage) Rates { return e.rates(call.At, u.Input+u.CacheRead+u.CacheWrite+u.CacheWrite1h) }
	rates := ratesFor(call.Usage)
	times := [2]float64{1, 1}
	usd, known := rates.cost(call.Usage)
	switch {
	case call.Tier != "" && usd > 0:
		times = cmp.Or(tierRanges[call.Tier], [2]float64{0, 2.5})
		call.Partial = cmp.Or(call.Partial, fmt.Sprintf("no list has the rates for %q", call.Tier))
		call.Estimate = usd * times[1]
	case rates.lacksMediaRate(call.Seller, call.Usage):
		call.Partial = cmp.Or(call.Partial, "the list has no rate for the model's audio or images")
	}
	if call.Delivered != (report.Usage{}) {
		delivered, _ := ratesFor(call.Delivered).cost(call.Delivered)
		call.Estimate = delivered * times[1]
	}
	if known && !call.Unmetered {
		call.USD = new(usd * times[0])
		call.List = name
	}
}

// Quote is a model's price for a short call, now.
type Quote struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Rates
	List string `json:"list"`
}

// Quotes looks a model up with each provider, or lists all models when it is empty.
func (b *Book) Quotes(model string) []Quote {
	quotes, now := []Quote{}, time.Now()
	add := func(seller string, e entry, name string) {
		if !slices.ContainsFunc(quotes, func(q Quote) bool { return q.Provider == seller && q.Model == e.id }) {
			quotes = append(quotes, Quote{seller, e.id, e.rates(now, 0), name})
		}
	}
	if model != "" {
		for _, seller := range provider.Names() {
			if e, name, found := b.find(seller, model); found {
				add(seller, e, name)
			}
		}
		return quotes
	}
	for _, l := range b.lists() {
		for _, e := range l.entries {
			add(e.seller, e, l.name)
		}
	}
	slices.SortFunc(quotes, func(a, b Quote) int {
		return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Model, b.Model))
	})
	return quotes
}

// Update replaces the downloaded list with the one at a URL or in a file, if that one is sound.
// It returns how many models it prices.
func Update(ctx context.Context, source string) (int, error) {
	text, err := download(ctx, source)
	var fresh *list
	if err == nil {
		fresh, err = parseGenAI(text)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot use %s: %w\nthe prices are unchanged; check --from, and your connection", source, err)
	}
	if err := os.MkdirAll(filepath.Dir(cachePath()), 0o777); err != nil {
		return 0, err
	}
	return len(fresh.entries), atomicfile.WritePrivate(cachePath(), text)
}

func download(ctx context.Context, source string) ([]byte, error) {
	if !strings.HasPrefix(source, "http://") && !strings.HasPrefix(source, "https://") {
		return textfile.Read(strings.TrimPrefix(source, "file://"), maxListBytes)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, err
	}
	reply, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer reply.Body.Close()
	raw, err := io.ReadAll(io.LimitReader(reply.Body, maxListBytes+1))
	switch {
	case err != nil:
		return nil, err
	case reply.StatusCode != http.StatusOK:
		return nil, errors.New("the server answered " + reply.Status)
	case len(raw) > maxListBytes:
		return nil, errors.New("it is larger than the limit of 16 MiB")
	}
	return textfile.Decode(raw)
}
