package llm

import (
	"encoding/base64"
	"net/http"
	"slices"

	"trapstreet/internal/config"
)

const pdf = "application/pdf"

// Attachment is an image or a PDF that goes with a question.
type Attachment struct{ name, mediaType, base64 string }

// Attach goes by a file's content, and reports false for one that is of no kind that models take.
func Attach(name string, content []byte) (Attachment, bool) {
	mediaType := http.DetectContentType(content)
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", pdf}, mediaType) {
		return Attachment{}, false
	}
	return Attachment{name, mediaType, base64.StdEncoding.EncodeToString(content)}, true
}

func (a Attachment) anthropicBlock() object {
	block := object{"type": "image", "source": object{"type": "base64", "media_type": a.mediaType, "data": a.base64}}
	if a.mediaType == pdf {
		block["type"] = "document"
	}
	return block
}

func (a Attachment) geminiPart() object {
	return object{"inlineData": object{"mimeType": a.mediaType, "data": a.base64}}
}

func (a Attachment) dataURL() string { return "data:" + a.mediaType + ";base64," + a.base64 }

func (a Attachment) chatPart() object {
	if a.mediaType == pdf {
		return object{"type": "file", "file": object{"filename": a.name, "file_data": a.dataURL()}}
	}
	return object{"type": "image_url", "image_url": object{"url": a.dataURL()}}
}

func (a Attachment) documentPart() object {
	if a.mediaType == pdf {
		return object{"type": "document_url", "document_url": a.dataURL(), "document_name": a.name}
	}
	return a.chatPart()
}

func (a Attachment) responsesPart() object {
	if a.mediaType == pdf {
		return object{"type": "input_file", "filename": a.name, "file_data": a.dataURL()}
	}
	return object{"type": "input_image", "image_url": a.dataURL(), "detail": "auto"}
}

type question struct {
	system, prompt string
	// history is what was said before the prompt.
	history     []config.Message
	attachments []Attachment
	streamed    bool
}

// after returns the history, and then the user's message with this content.
func (q question) after(content any) (messages []object) {
	for _, said := range q.history {
		messages = append(messages, object{"role": said.Role, "content": said.Content})
	}
	return append(messages, object{"role": config.User, "content": content})
}

func (q question) attached(as func(Attachment) object) (parts []object) {
	for _, attachment := range q.attachments {
		parts = append(parts, as(attachment))
	}
	return parts
}

// content is plain text unless there are attachments, as some servers take nothing else.
func (q question) content(as func(Attachment) object) any {
	if len(q.attachments) == 0 {
		return q.prompt
	}
	return append(q.attached(as), object{"type": "text", "text": q.prompt})
}
