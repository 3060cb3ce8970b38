package dataset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

// outcome imports a file, and returns its first case, its judge and its warnings as one text, or else the error.
func outcome(t *testing.T, content string, s Settings) string {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"data": content})
	made, err := Import{Sources: []string{filepath.Join(dir, "data")}, Dir: filepath.Join(dir, "task"), Settings: s}.Run(t.Context())
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s => %s [%s] tags=%s. %s", made.First.Question, strings.Join(made.First.Accepted, "|"), made.Judge, made.Tags,
		strings.Join(append(made.Recognised, made.Warnings...), "; "))
}

func TestEveryLayoutOfOptionsGivesTheSameCase(t *testing.T) {
	const want = "Big?\n\nA. ant\nB. whale\nC. cat => B [tp judge choice]"
	for _, content := range []string{
		`{"question": "Big?", "choices": ["ant", "whale", "cat"], "answer": "B"}`,
		`{"question": "Big?", "options": ["(A)ant", "(B)whale", "(C)cat"], "label": "(B)", "answer": null}`,
		`{"question": "Big?", "options": ["ant", "whale", "cat"], "answer": "whale"}`,
		`{"question": "Big?", "options": {"A": "ant", "B": "whale", "C": "cat"}, "answer": "b"}`,
		`{"question": "Big?", "animals": ["ant", "whale", "cat"], "answer": "B"}`,
		`{"question": "Big?", "choices": {"text": ["ant", "whale", "cat"], "label": ["1", "2", "3"]}, "answerKey": "2"}`,
		`{"question": {"stem": "Big?", "choices": [{"label": "A", "text": "ant"}, {"label": "B", "text": "whale"}, {"label": "C", "text": "cat"}]}, "answerKey": "B"}`,
		`{"ctx": "Big?", "endings": ["ant", "whale", "cat"], "label": "1"}` + "\n" + `{"ctx": "?", "endings": ["a", "b"], "label": "0"}`,
		`[{"question": "Big?", "answers": ["ant", "whale", "cat"], "correct": 2}, {"question": "?", "answers": ["x", "y"], "correct": 2}, {"question": "!", "answers": ["x", "y"], "correct": 1}]`,
		"question,choice0,choice1,choice2,label\nBig?,ant,whale,cat,1\n",
		"question,option1,option2,option3,answer\nBig?,ant,whale,cat,2\nPet?,ant,whale,cat,3\n",
		"Question;Option_A;Option_B;Option_C;Option_D;Correct\nBig?;ant;whale;cat;;B) whale\n",
		"question,opa,opb,opc,cop\nBig?,ant,whale,cat,1\nSmall?,ant,whale,cat,0\n",
		"question,choices,answer\nBig?,\"['ant' 'whale' 'cat']\",B\n",
		"question,options,answer\nBig?,ant|whale|cat,whale\nPet?,ant|whale|cat,C\n",
		"question,choices,answerKey\nBig?,\"{'text': array(['ant', 'whale', 'cat'], dtype=object), 'label': array(['1', '2', '3'], dtype=object)}\",2\n",
		"question,mc_answer1,mc_answer2,mc_answer3,answer\nBig?,ant,whale,cat,2\nPet?,ant,whale,cat,3\n",
		`[{"question": "Big?", "tiere": ["ant", "whale", "cat"], "answer": 1}, {"question": "?", "tiere": ["ant", "whale", "cat"], "answer": 0}]`,
		"Big?,ant,whale,cat,B\nHow many?,1,6,5,A\n",
		"Animals\nq1,Big?,ant,whale,cat,B\nq2,How many?,1,6,5,A\n",
	} {
		if got := outcome(t, content, Settings{}); !strings.HasPrefix(got, want) {
			t.Errorf("%s\ngave %s", content, got)
		}
	}
}

func TestOptionsThatMarkTheRightOneAreShuffled(t *testing.T) {
	for _, form := range []string{
		`{"input": "Q%d?", "target_scores": {"right": 1, "x": 0, "y": 0}}`,
		`{"question": "Q%d?", "correct_answer": "right %[1]d", "distractor1": "x", "distractor2": "y"}`,
		`{"question": "Q%d?", "options": [{"text": "right %[1]d", "correct": true}, {"text": "x", "correct": false}]}`,
	} {
		letters := map[string]bool{}
		for i := range 12 {
			question, rest, _ := strings.Cut(outcome(t, fmt.Sprintf(form, i)+"\n"+fmt.Sprintf(form, 99), Settings{}), " => ")
			letter := cmp.Or(rest, "?")[:1]
			letters[letter] = true
			if !strings.Contains(question, letter+". right") {
				t.Fatalf("%s gave %s => %s", form, question, rest)
			}
		}
		if len(letters) < 2 {
			t.Errorf("%s always has the same letter", form)
		}
	}
}

func TestOptionsWhoseRightOneStaysInPlaceAreShuffled(t *testing.T) {
	var rows strings.Builder
	for i := range 30 {
		fmt.Fprintf(&rows, `{"question": "Q%d?", "choices": ["right", "x", "y", "z"], "answer": 0}`+"\n", i)
	}
	letters := map[string]bool{}
	for _, c := range strings.Split(imports(t, map[string]string{"data": rows.String()}, Settings{}, "data"), "[] ")[1:] {
		question, answer, _ := strings.Cut(c, " => ")
		letters[answer[:1]] = true
		if !strings.Contains(question, answer[:1]+". right") {
			t.Errorf("the case is %s", c)
		}
	}
	if len(letters) != 4 {
		t.Errorf("the answers are %v", letters)
	}
}

func TestOtherLayouts(t *testing.T) {
	labelled := "text,category\n" + strings.Repeat("Lost it,card_lost\nWhere?,card_arrival\n", 10)
	for _, c := range []struct {
		content string
		Settings
		want string
	}{
		{`{"question": "Who?", "answer": ["Ann", "Annie"]}`, Settings{}, "Who? => Ann|Annie [tp judge exact --extract final"},
		{`{"context": "It is Ann.", "question": "Who?", "answers": {"text": ["Ann"], "answer_start": [6]}}`, Settings{}, "context: It is Ann.\n\nquestion: Who? => Ann"},
		{"question,answer\nWhere?,\"[1, 2]\"\n", Settings{}, "=> [1, 2] [tp judge exact "},
		{"question,answer\nCapital of Norway?,Oslo\n", Settings{}, "[tp judge exact --extract final --ignore-case]"},
		{"question,answer\nShout hi,HI\n", Settings{}, "[tp judge exact --extract final]"},
		{"question,answer\nTwo lines?,\"a\nb\"\n", Settings{}, "[tp judge exact]"},
		{`{"q": "Big?\n(A) ant\n(B) whale", "choices": ["A", "B"], "answer": "B"}`, Settings{}, "(B) whale => B [tp judge choice]"},
		{`{"q": "Big? a) ant b) whale", "choices": ["ant", "whale"], "answer": "whale"}`, Settings{}, "b) whale => B [tp judge choice]"},
		{`{"q": "A whale or an ant?", "choices": ["ant", "whale"], "answer": "whale"}`, Settings{}, "A. ant\nB. whale => B"},
		{"problem,solution,answer\nSum?,So \\boxed{3}.,3\n", Settings{}, "Sum? => 3 [tp judge number]"},
		{"question,a,b,answer\nSum?,10,20,30\n", Settings{}, "question: Sum?\n\na: 10\n\nb: 20 => 30 [tp judge number]"},
		{labelled, Settings{Expected: []string{"category"}}, "[tp judge choice --choices card_arrival,card_lost] tags=. "},
		{"question,answer,topic\nSky?,blue,blue\n", Settings{}, "tags=. "},
		{"q,x,y\nWho?,Ann,Annie\n", Settings{Expected: []string{"x", "y"}}, "=> Ann|Annie"},
		{"q,a\nWho?,Name: Ann.\n", Settings{Pattern: `: (\w+)`}, "=> Ann ["},
		{"q,a\nWho?,Ann\n", Settings{Pattern: `: (\w+)`}, "line 2: --expected-pattern finds nothing"},
		{`{"x": {"y": ["{z}", 2]}, "z": 3}`, Settings{Template: `{{ x.y[0] }}\n{x.y.1} {"k": 1}`, Expected: []string{"z"}}, "{z}\n2 {\"k\": 1} => 3"},
		{"q,answer\na,b\n", Settings{Template: `{q} in \boxed{answer}`, Expected: []string{"answer"}}, "would put the answer"},
		{"q,answer\na,b\n", Settings{Template: `{q} in \boxed{answer}`}, "would put the answer"},
		{"q,answer\na,b\n", Settings{Template: `{qq}`}, `there is no column "qq" for --template`},
		{`{"q": "Big?", "choices": ["ant", "whale"], "answer": 0}`, Settings{Template: "{choices}\n{q}"}, "A. ant\nB. whale\nBig? => A"},
		{`{"q": "Two?", "choices": ["1", "2", "3"], "answer": 2}`, Settings{}, "is an option's text or an index from 0"},
		{"q,choice0,choice1,answer\na,x,y,0\nb,x,y,0\nc,x,y,2\n", Settings{}, `line 4: the answer "2" is not an index from 0`},
		{"Sum?,x,y,z,w,3\nProduct?,1,2,4,6,8\nMore?,0,0,0,0,9\n", Settings{Inputs: []string{"1"}, Expected: []string{"6"}}, "add --no-header"},
		{"Sum?,x,y,z,w,3\nProduct?,1,2,4,6,8\n", Settings{NoHeader: true, Inputs: []string{"1"}, Expected: []string{"6"}}, "Sum? => 3"},
		{"Question,Best Answer,Correct Answers\nHue?,Red,It is red; Red\n", Settings{}, "=> It is red|Red"},
		{`{"task_prefix": "Reverse it.", "examples": [{"input": "ab", "target": "ba"}]}`, Settings{}, "Reverse it.\n\nab => ba"},
		{"q\tanswer\n\"One\t1\nTwo\"\t2\n", Settings{}, "line 2: a quote here is closed only in a later row"},
		{"question,answer\na,005\nb,015\n", Settings{}, "line 2 (005), line 3 (015)"},
		{"input,code,output\n10,def f(n): return n if n < 2 else f(n - 1) + 1,10\n", Settings{}, "code is not in the questions"},
		{"Quiz\nMay\nquestion,answer\na,b\n", Settings{}, "skipped 2 rows"},
		{"question,answer\na,1\nb,n/a\nc,3\n", Settings{}, "line 3 (n/a)"},
		{"question;answer\na;1.250\nb;2\nc;1234,5\n", Settings{}, "a => 1250 [tp judge number --decimal-comma]"},
		{"question;answer\na;1.250\nb;2.5\n", Settings{}, "a => 1.250 [tp judge number]"},
		{"question;answer\na;1.250\nb;2\n", Settings{}, "cannot tell whether line 2 (1.250) has decimals or thousands"},
		{"question;answer\na;1,250\n", Settings{AnswerAs: "decimal-comma"}, "a => 1.250 ["},
		{"question;answer\na;1.250\n", Settings{AnswerAs: "decimal-point"}, "a => 1.250 [tp judge number]"},
		{"question;answer\na;1.5\n", Settings{AnswerAs: "decimal-comma"}, "does not fit line 2 (1.5)"},
		{"question;answer\na;1.5\nb;2,5\n", Settings{}, "a point at line 2 (1.5), and a comma at line 3 (2,5)"},
		{"question;answer\na;(1.350,50 €)\nb;2\n", Settings{}, "a => -1350.50 ["},
		{"question,answer\na,\"1,250\"\n", Settings{}, "a => 1,250 [tp judge number]"},
		{"question,answer\na,\"2,5\"\n", Settings{}, "the decimal sign, as line 2 (2,5) suggests"},
		{"question,answer\na,\"2,5\"\n", Settings{AnswerAs: "text"}, "a => 2,5 [tp judge exact"},
		{"question,answer\na,(350)\nb,20\n", Settings{}, "a => -350 [tp judge number]"},
		{"question,answer\na,(350)\n", Settings{}, "whether the brackets at line 2 ((350)) mean"},
		{"question,answer\na,$(350)\n", Settings{AnswerAs: "negative"}, "a => -350 ["},
		{"question,answer\na,(3)\nb,x^2\n", Settings{}, "a => (3) [tp judge math]"},
		{"question,answer\nq,\"['a', 'b']\"\n", Settings{}, "needs one item of the lists in answer, or all"},
		{`{"question": "q", "answer": "['a', 'b']"}`, Settings{}, "needs one item of the lists in answer, or all"},
		{"question,answer\nq,\"['a', 'b']\"\n", Settings{AnswerAs: "any"}, "=> a|b [tp judge exact"},
		{"question,answer\nq,\"['a', 'b']\"\n", Settings{AnswerAs: "all"}, `=> ["a","b"] [tp judge json --extract json --any-order`},
		{"question,answer\na,#DIV/0!\nb,2\nc,3\n", Settings{}, "line 2 (#DIV/0!)"},
		{"question,answer\na,1\nb,5\nTotal,6\n", Settings{}, "skipped the last row, as one of totals"},
		{"question,answer\na,1\nb,5\nAverage,3\n", Settings{}, "one of totals: line 4"},
		{"question,answer\na,1\nb,5\nc,7\nAll of them,13\n", Settings{}, "one of totals: line 5"},
	} {
		if got := outcome(t, c.content, c.Settings); !strings.Contains(got, c.want) {
			t.Errorf("%s\ngave %s", c.content, got)
		}
	}
}

func FuzzLayout(f *testing.F) {
	f.Add(`{"question": {"stem": "?", "choices": [{"label": "A", "text": "x"}, "y"]}, "answer": "A"}`, `{question.stem}\n`)
	f.Add("q,A,B,answer\n?,\"['x', 'y']\",z,\\boxed{1}\n", "")
	f.Fuzz(func(t *testing.T, content, template string) {
		if got := outcome(t, content, Settings{Template: template}); template == "" && strings.HasPrefix(got, " => ") && !strings.Contains(content, "=>") {
			t.Errorf("a case has no question: %s", got)
		}
	})
}
