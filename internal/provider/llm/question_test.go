package llm

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/provider"
)

// The official SDKs say how a request with attachments and settings is spelt.
func TestRequestsAreThoseOfTheOfficialSDKs(t *testing.T) {
	image, _ := Attach("a.png", []byte("\x89PNG\r\n\x1a\n"))
	document, _ := Attach("b.pdf", []byte("%PDF-1.7"))
	m, q := Model{Temperature: new(0.0), Effort: "low"}, question{prompt: "hello", attachments: []Attachment{image, document}}
	for name, theirs := range map[provider.API]any{
		provider.Messages: anthropic.MessageNewParams{
			Model: "m", MaxTokens: anyOutput, Thinking: anthropic.ThinkingConfigParamUnion{OfAdaptive: &anthropic.ThinkingConfigAdaptiveParam{}},
			OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffortLow},
			Messages: []anthropic.MessageParam{anthropic.NewUserMessage(
				anthropic.NewImageBlockBase64("image/png", "iVBORw0KGgo="),
				anthropic.NewDocumentBlock(anthropic.Base64PDFSourceParam{Data: "JVBERi0xLjc="}), anthropic.NewTextBlock("hello"),
			)},
		},
		provider.Responses: responses.ResponseNewParams{
			Model: "m", Store: openai.Bool(false), Reasoning: openai.ReasoningParam{Effort: openai.ReasoningEffortLow},
			Input: responses.ResponseNewParamsInputUnion{OfInputItemList: responses.ResponseInputParam{
				responses.ResponseInputItemParamOfMessage(responses.ResponseInputMessageContentListParam{
					{OfInputImage: &responses.ResponseInputImageParam{ImageURL: openai.String("data:image/png;base64,iVBORw0KGgo="), Detail: "auto"}},
					{OfInputFile: &responses.ResponseInputFileParam{Filename: openai.String("b.pdf"), FileData: openai.String("data:application/pdf;base64,JVBERi0xLjc=")}},
					{OfInputText: &responses.ResponseInputTextParam{Text: "hello"}},
				}, "user"),
			}},
		},
		provider.Chat: openai.ChatCompletionNewParams{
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
		_, body := dialects[name](target{model: m, id: "m"}, q)
		if got := jsonval.Of(body); jsonval.Digest(got, "temperature") != jsonval.Digest(want) || string(got.Get("temperature")) != "0" {
			t.Errorf("%s\n got %s\nwant %s", name, got, want)
		}
	}

	_, body := geminiRequest(target{model: m, id: "m"}, q)
	got := gjson.GetBytes(jsonval.Of(body), "[contents.0.parts.1.inlineData.mimeType,generationConfig.temperature,generationConfig.thinkingConfig.thinkingLevel]")
	if strings.ReplaceAll(got.Raw, " ", "") != `["application/pdf",0,"LOW"]` {
		t.Error(got)
	}
}
