package llm

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
)

// The official SDKs say how a request with attachments and settings is spelt.
func TestRequestsAreThoseOfTheOfficialSDKs(t *testing.T) {
	image, _ := Attach("a.png", []byte("\x89PNG\r\n\x1a\n"))
	document, _ := Attach("b.pdf", []byte("%PDF-1.7"))
	m, q := Model{ID: "m", Temperature: new(0.0), Effort: "low"}, question{prompt: "hello", attachments: []Attachment{image, document}}
	for name, theirs := range map[string]any{
		"anthropic": anthropic.MessageNewParams{
			Model: "m", MaxTokens: anthropicMaxTokens, OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffortLow},
			Messages: []anthropic.MessageParam{anthropic.NewUserMessage(
				anthropic.NewImageBlockBase64("image/png", "iVBORw0KGgo="),
				anthropic.NewDocumentBlock(anthropic.Base64PDFSourceParam{Data: "JVBERi0xLjc="}), anthropic.NewTextBlock("hello"),
			)},
		},
		"openai": openai.ChatCompletionNewParams{
			Model: "m", ReasoningEffort: openai.ReasoningEffortLow,
			Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
				openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: "data:image/png;base64,iVBORw0KGgo="}),
				openai.FileContentPart(openai.ChatCompletionContentPartFileFileParam{
					Filename: openai.String("b.pdf"), FileData: openai.String("data:application/pdf;base64,JVBERi0xLjc="),
				}),
				openai.TextContentPart("hello"),
			})},
		},
	} {
		want, _ := json.Marshal(theirs)
		_, _, body := dialectOf(name)(m, "", q)
		if got := jsonval.Of(body); jsonval.Digest(got, "temperature") != jsonval.Digest(want) || body["temperature"] != 0.0 {
			t.Errorf("%s\n got %s\nwant %s", name, got, want)
		}
	}

	_, _, body := geminiRequest(m, "", q)
	got := gjson.GetBytes(jsonval.Of(body), "[contents.0.parts.1.inlineData.mimeType,generationConfig.temperature,generationConfig.thinkingConfig.thinkingLevel]")
	if strings.ReplaceAll(got.Raw, " ", "") != `["application/pdf",0,"LOW"]` {
		t.Error(got)
	}
}
