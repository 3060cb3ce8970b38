package checks

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
)

// similar scores the cosine between the embeddings of the answer and of the nearest of some texts.
type similar struct {
	model llm.Model
	texts []string
}

const similarThreshold = 0.75

func newSimilar(_ context.Context, s spec) (kind, error) {
	j := similar{model: llm.Model{ID: s.options["model"].TextOrEmpty()}}
	for text := range s.value.Items() {
		j.texts = append(j.texts, text.TextOrEmpty())
	}
	if j.texts == nil {
		j.texts = []string{s.value.TextOrEmpty()}
	}
	if j.model.ID == "" || slices.Contains(j.texts, "") {
		return nil, errors.New("it needs a text, and a model that makes embeddings\nwrite: {similar: TEXT, model: ID}")
	}
	return j, j.model.Validate()
}

func (j similar) about() about {
	return about{Needs: judges.Needs{Model: true}, asks: j.model.Name(), threshold: similarThreshold}
}

func (j similar) run(ctx context.Context, in Input, s subject) (verdict, error) {
	if strings.TrimSpace(s.text) == "" {
		return passUnless("the answer is empty"), nil
	}
	j.model.Getenv = in.Judged.Getenv
	vectors, err := j.model.Embed(ctx, append([]string{s.text}, j.texts...))
	if err != nil {
		return verdict{}, judges.ModelFailure{Cause: err}
	}
	var nearest float64
	for _, other := range vectors[1:] {
		if cosine := floats.Dot(vectors[0], other) / floats.Norm(vectors[0], 2) / floats.Norm(other, 2); cosine > nearest {
			nearest = min(report.Tidy(cosine), 1)
		}
	}
	return verdict{score: nearest, reason: "the cosine of their embeddings"}, nil
}
