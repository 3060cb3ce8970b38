package llm

import (
	"context"
	"encoding/json"
	"fmt"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/provider"
	"trapstreet/internal/provider/replies"
)

// Embed returns a vector for each text, by OpenAI's API for that, which most other servers have too.
func (m Model) Embed(ctx context.Context, texts []string) ([][]float64, error) {
	to, err := m.target(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrSetup, err)
	}
	body := jsonval.Of(object{"model": to.id, "input": texts})
	c := call{client: provider.Client(m.Getenv), provider: to.Name, url: to.url(to.route("/embeddings")), header: to.header(), body: body}
	return httpretry.Do(ctx, m.Retrying, func() ([][]float64, error) { return c.embed(ctx, len(texts)) })
}

func (c call) embed(ctx context.Context, texts int) ([][]float64, error) {
	reply, err := c.send(ctx)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	var got struct {
		Data []struct{ Embedding []float64 }
	}
	err = json.NewDecoder(reply.Body).Decode(&got)
	var vectors [][]float64
	for _, each := range got.Data {
		if len(each.Embedding) > 0 && len(each.Embedding) == len(got.Data[0].Embedding) {
			vectors = append(vectors, each.Embedding)
		}
	}
	if err != nil || len(vectors) != texts {
		return nil, c.errorOf(replies.Outage("did not send a vector for each text"), replies.Failure{})
	}
	return vectors, nil
}
