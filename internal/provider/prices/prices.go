// Package prices says what a call to a model costs. A Book asks its lists in order: the user's own, the
// downloaded one, and the built-in one. A call that no list can price in full has no price, never a guess.
package prices

import (
	"cmp"
	"slices"
	"time"

	"trapstreet/internal/provider"
	"trapstreet/internal/report"
)

// Rates are dollars for a million tokens, or for a thousand searches or requests.
// Those that are nil were not given.
type Rates struct {
	Input        *float64 `yaml:"input" json:"input"`
	Output       *float64 `yaml:"output" json:"output"`
	CacheRead    *float64 `yaml:"cache_read" json:"cache_read"`
	CacheWrite   *float64 `yaml:"cache_write" json:"cache_write"`
	CacheWrite1h *float64 `yaml:"cache_write_1h" json:"cache_write_1h"`
	WebSearch    *float64 `yaml:"web_search" json:"web_search"`
	Request      *float64 `yaml:"request" json:"request"`

	// Where these are not given, such tokens cost what text does.
	InputAudio     *float64 `yaml:"input_audio" json:"input_audio,omitempty"`
	InputImage     *float64 `yaml:"input_image" json:"input_image,omitempty"`
	InputVideo     *float64 `yaml:"input_video" json:"input_video,omitempty"`
	OutputAudio    *float64 `yaml:"output_audio" json:"output_audio,omitempty"`
	OutputImage    *float64 `yaml:"output_image" json:"output_image,omitempty"`
	OutputVideo    *float64 `yaml:"output_video" json:"output_video,omitempty"`
	CacheReadAudio *float64 `yaml:"cache_read_audio" json:"cache_read_audio,omitempty"`
	CacheReadImage *float64 `yaml:"cache_read_image" json:"cache_read_image,omitempty"`
}

func (r *Rates) all() []**float64 {
	return []**float64{
		&r.Input, &r.Output, &r.CacheRead, &r.CacheWrite, &r.CacheWrite1h, &r.WebSearch, &r.Request,
		&r.InputAudio, &r.InputImage, &r.InputVideo, &r.OutputAudio, &r.OutputImage, &r.OutputVideo, &r.CacheReadAudio, &r.CacheReadImage,
	}
}

// overlaid returns the rates with those that the others give in their place.
func (r Rates) overlaid(others Rates) Rates {
	for i, rate := range r.all() {
		*rate = cmp.Or(*others.all()[i], *rate)
	}
	return r
}

// cost charges cached tokens as ordinary input, and media as text, where they have no rate of their own.
func (r Rates) cost(u report.Usage) (usd float64, known bool) {
	if r == (Rates{}) {
		return 0, true // which is how genai-prices lists a free model
	}
	known = true
	charge := func(count int64, per float64, rates ...*float64) {
		if rate := cmp.Or(rates...); rate != nil {
			usd += float64(count) / per * *rate
		} else if count > 0 {
			known = false
		}
	}
	tokens := func(all int64, media report.Media, text, audio, image, video *float64) {
		charge(max(all-media.Audio-media.Image-media.Video, 0), 1e6, text)
		charge(media.Audio, 1e6, audio, text)
		charge(media.Image, 1e6, image, text)
		charge(media.Video, 1e6, video, text)
	}
	tokens(u.Input, u.InputMedia, r.Input, r.InputAudio, r.InputImage, r.InputVideo)
	tokens(u.Output, u.OutputMedia, r.Output, r.OutputAudio, r.OutputImage, r.OutputVideo)
	tokens(u.CacheRead, u.CacheReadMedia, cmp.Or(r.CacheRead, r.Input),
		cmp.Or(r.CacheReadAudio, r.CacheRead, r.InputAudio), cmp.Or(r.CacheReadImage, r.CacheRead, r.InputImage), cmp.Or(r.CacheRead, r.InputVideo))
	charge(u.CacheWrite, 1e6, r.CacheWrite, r.Input)
	charge(u.CacheWrite1h, 1e6, r.CacheWrite1h, r.CacheWrite, r.Input)
	charge(u.WebSearches, 1e3, r.WebSearch)
	charge(1, 1e3, r.Request, new(0.0))
	return usd, known
}

// lacksMediaRate recognises media that its seller always charges more for than for text.
func (r Rates) lacksMediaRate(seller string, u report.Usage) bool {
	isFree := *cmp.Or(r.Input, new(0.0)) == 0
	known, _ := provider.Named(seller)
	lacks := func(kind string, tokens int64, rate *float64) bool {
		return tokens > 0 && rate == nil && slices.Contains(known.MediaRates, kind)
	}
	return !isFree && (u.OutputMedia.Audio > 0 && r.OutputAudio == nil ||
		lacks("input audio", u.InputMedia.Audio, r.InputAudio) ||
		lacks("output image", u.OutputMedia.Image, r.OutputImage) ||
		lacks("output video", u.OutputMedia.Video, r.OutputVideo))
}

// entry is a model in a list.
type entry struct {
	seller, id string
	matches    func(model string) bool
	// rates are those at a moment, for a call whose input has context tokens in all.
	rates func(at time.Time, context int64) Rates
}

// list is one source of prices. Of the entries that match a model, the first counts.
type list struct {
	name    string
	entries []entry
	// fallbacks name the sellers whose prices apply to the models that a seller lacks.
	fallbacks map[string][]string
}

func (l *list) find(seller, model string) (entry, bool) {
	known, _ := provider.Named(seller)
	for _, seller := range slices.Concat([]string{seller}, l.fallbacks[seller], known.PricedAs) {
		for _, e := range l.entries {
			if e.seller == seller && e.matches(model) {
				return e, true
			}
		}
	}
	return entry{}, false
}
