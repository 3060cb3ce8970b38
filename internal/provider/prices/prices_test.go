package prices

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

const downloaded = `[
 {"id": "anthropic", "models": [{"id": "h", "match": {"starts_with": "claude-haiku"}, "prices": {"input_mtok": 7, "output_mtok": 7}}]},
 {"id": "google", "fallback_model_providers": ["anthropic"], "models": [
  {"id": "long", "match": {"and": [{"contains": "LONG"}, {"regex": "-\\d$"}]},
   "prices": {"input_mtok": {"base": 1, "tiers": [{"start": 1000000, "price": 2}]}, "cache_read_mtok": 0.5}},
  {"id": "timed", "match": {"or": [{"equals": "timed"}]}, "prices": [
   {"prices": {"input_mtok": 1}},
   {"constraint": {"start_date": "2026-06-01"}, "prices": {"input_mtok": 2}},
   {"constraint": {"start_time": "22:00:00Z", "end_time": "02:00:00Z"}, "prices": {"input_mtok": 3}}]}]}]`

func TestPrices(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv(FileVar, "")
	check := func(seller, model, at string, usage report.Usage, want string) {
		t.Helper()
		book, err := Open("", func(warning string) { t.Error(warning) })
		testkit.Must(t, err)
		call := report.Call{Seller: seller, Model: model, Usage: usage}
		call.At, _ = time.Parse("2006-01-02 15", at)
		book.Price(&call)
		got := "unknown"
		if call.USD != nil {
			got = fmt.Sprintf("%.6g %s", *call.USD, call.List)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s at %s: got %s, want %s", model, at, got, want)
		}
	}
	million := report.Usage{Input: 1e6}
	check("anthropic", "claude-haiku-4-5-20251001", "", report.Usage{Input: 1000, Output: 200, CacheRead: 10_000, CacheWrite: 2000, CacheWrite1h: 1000, WebSearches: 1}, "0.0175 built-in")
	check("anthropic", "claude-sonnet-4-5", "", report.Usage{Input: 100_000, CacheRead: 100_001, Output: 1000}, "0.682501")
	check("openai", "gpt-4o-mini-2024-07-18", "", million, "0.15")
	check("anthropic", "claude-sonnet-5", "", million, "2 ")
	check("openai", "gpt-5.5", "", million, "10 ")
	check("mistral", "mistral-small-latest", "", million, "0.15 ")
	check("deepseek", "deepseek-v4-pro", "2026-12-25 02", million, "1.32 ")
	check("deepseek", "deepseek-v4-pro", "2026-12-26 02", million, "0.66 ")
	check("openai", "gpt-4o-audio", "", million, "unknown")
	check("gemini", "gemini-3.7-flash", "2027-01-01 00", million, "1.5")

	testkit.Write(t, home, map[string]string{"data.json": "\uFEFF" + downloaded, "broken.json": "<html>"})
	_, err := Update(t.Context(), filepath.Join(home, "data.json"))
	testkit.Must(t, err)
	if _, err := Update(t.Context(), filepath.Join(home, "broken.json")); err == nil {
		t.Error("a broken list was taken")
	}
	check("gemini", "claude-haiku-4-5", "", million, "7 genai-prices")
	check("gemini", "a-long-1", "", million, "1 ")
	check("gemini", "a-long-1", "", report.Usage{Input: 1e6, CacheRead: 1e6}, "2.5 ")
	check("gemini", "a-long-1", "", report.Usage{Output: 1}, "unknown")
	check("gemini", "timed", "2026-05-31 12", million, "1 ")
	check("gemini", "timed", "2026-06-01 12", million, "2 ")
	check("gemini", "timed", "2026-06-01 01", million, "3 ")
	check("openai", "gpt-5", "", million, "1.25 built-in")

	testkit.Write(t, home, map[string]string{".config/trapstreet/prices.yaml": "anthropic:\r\n  claude-*: {input: 0, output: 0}"})
	check("anthropic", "claude-haiku-4-5", "", million, "0 own file")
}

func TestMistakesInAnOwnFile(t *testing.T) {
	for text, want := range map[string]string{
		"openai: {m: {input: 1}}": "both input and output", "openai: {m: {input: 1, output: -1}}": "from 0",
		"openai: {m: {inptu: 1}}": "inptu", "opnai: {}": "not a provider",
	} {
		if _, err := parseTable([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
