package dataset

import (
	"strings"
	"testing"
)

func TestMessagesAndNestedRows(t *testing.T) {
	const (
		system = `{"role":"system","content":"Be brief."}`
		asks   = `{"role":"user","content":"5+2?"}`
		says   = `{"role":"assistant","content":"7"}`
		chat   = "[] system: Be brief.\n\nuser: 5+2?\n[" + system + "," + asks + "] => 7\ntp judge number"
		squad  = `{"version":"1","data":[{"title":"T","paragraphs":[{"context":"Ann ran.","qas":[
			{"question":"Who?","answers":[{"text":"Ann","answer_start":0},{"text":"Ann"}]},
			{"question":"Did?","answers":[{"text":"ran"},{"text":"run"}]}]}]}]}`
		spans = "[] context: Ann ran.\n\nquestion: Who? => Ann\n[] context: Ann ran.\n\nquestion: Did? => {\"answer\":[\"ran\",\"run\"]}\ntp judge exact --extract final"
	)
	for _, c := range []struct {
		content string
		Settings
		want string
	}{
		{`{"input":[` + system + "," + asks + `],"ideal":"7"}`, Settings{}, chat},
		{`{"messages":[` + system + "," + asks + "," + says + `]}`, Settings{}, chat},
		{`{"prompt":[` + system + "," + asks + "," + says + `],"answer":7}`, Settings{}, chat},
		{`{"conversations":[{"from":"system","value":"Be brief."},{"from":"human","value":"5+2?"},{"from":"gpt","value":"So #### 7"}]}`, Settings{}, chat},
		{"input,ideal\n\"[{'role': 'system', 'content': 'Be brief.'}, {'role': 'user', 'content': '5+2?'}]\",7\n", Settings{}, chat},
		{`{"messages":[` + asks + "," + says + "," + asks + `,{"role":"assistant","content":"8"}]}`, Settings{Expected: []string{"messages.1.content"}}, "[] 5+2? => 7\n"},
		{`{"messages":[` + asks + "," + says + `]}`, Settings{Inputs: []string{"messages[0].content"}, Expected: []string{"messages.-1.content"}}, "[] 5+2? => 7\n"},
		{`{"messages":[{"role":"user","content":[{"type":"text","text":"5+2?"}]},` + says + `]}`, Settings{}, "[] 5+2? => 7\n"},
		{`{"messages":[` + asks + `]}`, Settings{}, "data: line 1: messages.-1.content is no reply"},
		{`{"messages":[{"role":"user","content":[{"type":"image_url"}]},` + says + `]}`, Settings{}, "data: line 1: message 1 is not a text"},
		{`{"system":"Be brief.","messages":[` + asks + "," + says + `]}`, Settings{}, chat},
		{`{"prompt":[` + system + "," + asks + `],"completion":[` + says + `]}`, Settings{}, chat},
		{`{"question":"Two?","answers_spans":{"spans":["Al","Bo"]}}`, Settings{}, "data: cannot tell whether an answer needs one item"},
		{"question,answer\nq,\"['a', 'b']\"\nr,Oslo\n", Settings{}, "data: cannot tell whether an answer needs one item"},
		{"question,answer\nq,\"['a', 'b']\"\nr,Oslo\n", Settings{AnswerAs: "any"}, `[] q => {"answer":["a","b"]}`},
		{`{"question":"Big?\n1. ant\n2. whale","choices":["1","2"],"answer":"2"}`, Settings{AnswerAs: "text"}, "[] Big?\nA. ant\nB. whale => B\n"},
		{`{"question":"Cold?","answer":true}`, Settings{}, "[] Cold? => true\ntp judge choice --choices false,true"},
		{squad, Settings{}, spans},
		{squad, Settings{Inputs: []string{"paragraphs.context", "data.paragraphs.qas.question"}, Expected: []string{"paragraphs.qas.answers.text"}}, spans},
		{strings.Replace(squad, `{"text":"Ann","answer_start":0},{"text":"Ann"}`, "", 1), Settings{}, "[] context: Ann ran.\n\nquestion: Who?\n\nIf the text does not say, the answer is: unanswerable => unanswerable\n"},
		{`{"question":"City?","answer":"New York City","aliases":["NYC"]}`, Settings{}, `[] City? => {"answer":["New York City","NYC"]}`},
		{"question,answer,Aliases\nCity?,New York,NYC; NY\nLand?,Peru,\n", Settings{}, `[] City? => {"answer":["New York","NYC","NY"]}` + "\n[] Land? => Peru\n"},
	} {
		if got := imports(t, map[string]string{"data": c.content}, c.Settings, "data"); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s\ngave %s", c.content, got)
		}
	}
}
