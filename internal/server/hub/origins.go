package hub

import (
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
)

// canonical writes an origin the one way, and without any token that its address held.
func canonical(o report.Origin) report.Origin {
	return report.Origin{
		Repo:         report.Text(gitsrc.Canonical(strings.TrimSpace(string(o.Repo)))),
		Commit:       report.Text(strings.ToLower(string(o.Commit))),
		Subdirectory: report.Text(gitsrc.CleanSubdir(string(o.Subdirectory))),
		Issue:        report.Text(gitsrc.Redact(string(o.Issue))),
		Card:         redacted(o.Card), CardDigest: o.CardDigest,
	}
}

// redacted takes any token out of the addresses in a card.
func redacted(card report.Card) report.Card {
	for label, value := range jsonval.Value(card).Members() {
		if len(card) > longestCard { // which is refused
			break
		}
		if clean := gitsrc.Redact(value.Text()); clean != value.Text() {
			card = report.Card(jsonval.Value(card).With(label, jsonval.Of(clean)))
		}
	}
	return card
}

func checkOrigin(side string, o report.Origin) error {
	if len(o.Card)+len(o.CardDigest) > longestCard {
		return Refuse(Invalid, "provenance.%s.adapter is larger than the limit of 16 KiB", side)
	}
	if len(o.Repo)+len(o.Subdirectory)+len(o.Issue) > longestRef || o.Commit != "" && !fullCommit.MatchString(string(o.Commit)) {
		return Refuse(Invalid, "provenance.%s needs a whole commit id, and an address of at most 1,000 bytes", side)
	}
	return nil
}
