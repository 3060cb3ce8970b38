package judges

import (
	"strings"
	"testing"
)

// marks lists the answers that a judge must accept for an expected value, and those that it must not.
type marks struct {
	expected     string
	right, wrong []string
}

func mark(t *testing.T, command, question string, rows []marks) {
	t.Helper()
	for _, row := range rows {
		for want, answers := range [][]string{row.wrong, row.right} {
			for _, answer := range answers {
				files := map[string]string{"expected/answer.txt": row.expected, "stdout": answer, "inputs/question.txt": question}
				if got := score(t, command, files, Input{}); got != float64(want) {
					t.Errorf("%s: %q for %q scores %v", command, answer, row.expected, got)
				}
			}
		}
	}
}

func TestANumberIsReadWholeOrNotAtAll(t *testing.T) {
	mixed := []string{"2 1/2", `$2\frac{1}{2}$`, "2½", "2 ½ cups", "2 and 1/2", `2\frac12`, `\boxed{2 \tfrac{1}{2}}`}
	mark(t, "number", "", []marks{
		{"2.5", mixed, []string{"-2 1/2"}}, {"0.5", []string{`\frac12`, `\dfrac 1 2`, "½", "2^-1", `\frac1{2}`, "1 / 2"}, mixed},
		{"2", []string{`\sqrt{4}`, `\sqrt[3]{8}`, "2 m/s^2", "2m²", `\boxed{2\text{ cm}^2}`, `\boxed{2^\circ}`, "2 x-rays", "$2/day"}, append(mixed,
			`\frac{\pi}{2}`, "π/2", "pi/2", "x^2", `\sqrt2`, "√2", "2x", `\boxed{2ab}`, "x/2", "2 million", "2k", `\boxed{\log 2}`, "ln 2", "sin(2)",
			`\boxed{\pm 2}`, `\boxed{x > 2}`, `\boxed{(1, 2)}`, "(1, 2)", `\binom{5}{2}`, "1:2", "1.1.2", `\frac{5 \text{ km}}{2 \text{ h}}`,
			`\boxed{101_2}`, "H2", `\frac{1}{2`, "1,2", `2\pi`, "e^2", "x + 2", "2 + x", `\boxed{|x-2|}`, "x_2", `\boxed{2i}`)},
		{"3", []string{"∛27", "3rd"}, []string{`\boxed{2\sqrt{3}}`, "2√3", "2 sqrt(3)", `\boxed{3\sqrt{2}}`, `0.\overline{3}`, "2³", `\boxed{3!}`}},
		{"10", []string{"It is 10!"}, []string{`\boxed{2^{10}}`, "2^10", "2**10", "2¹⁰", "3 × 10^8"}},
		{"1024", []string{`\boxed{2^{10}}`, "2^10", "2**10", "2¹⁰", "1 024"}, []string{"What is 2^10?"}},
		{`2\sqrt{3}`, []string{`\sqrt{12}`, "2√3", `so $x = 2\sqrt3 \approx 3.46$.`}, []string{"3.46", "3", "2"}},
		{`\frac{\pi}{2}`, []string{"π/2", `\boxed{\frac12\pi}`}, []string{"1.57"}},
		{"1/3", []string{`0.\overline{3}`, "1/3 ≈ 0.333", `\left(\frac{1}{3}\right)`}, []string{"0.333", "1/3 ≈ 7"}},
		{"10000", []string{`\boxed{10,\!000}`, `10{,}000`, "10 000", "10 thousand", "10,000km", `\$10,\! 000`}, nil},
		{"3e8", []string{"3×10⁸", "3 x 10^8 m/s", `3\cdot10^{8}`, "300 million", "30,00,00,000"}, []string{"3×10⁻⁸"}},
		{"-2.5", []string{"-2 1/2", `-\frac{5}{2}`, `\boxed{- 2.5}`, "x = - 2.5", `$- 2.5$`, `\frac{-5}{2}`}, []string{"- 2.5", "3-2.5"}},
		{"42", []string{`\boxed{17 + 25}`, "17 + 25 = 42", "<<6*7=42>>42", "* 42", "*42*", "- 42", "> 42", "<b>42</b>", "42 - that is all", "Rs42"},
			[]string{"17 + 25", "What is 6 × 7?", "84 ÷ 2", "41 or 42", "apples + 42", "9^9^9^9", "0/0"}},
	})
}

func TestAStatedNumberGoesBeforeTheLast(t *testing.T) {
	mark(t, "number", "", []marks{{
		"18", []string{
			`\boxed{18} dollars in 7 days.`, "#### 18\nin 7 days", "ANSWER: 18 dollars in 7 days", "**Answer:** $18 (9 × 2)\n\nCheck: 7",
			"The answer is 18, as 16 - 7 = 9.", "Answer: 9 eggs * $2 = $18 a day. Or 126 a week.", "Answer: In 7 days she makes 18.",
			"<answer>18</answer> 7", `\boxed{7} no, \boxed{18}`, "#### 1. Eggs\n9 left\n#### 2. Money\n18", "**Final Answer**\n\n$$18$$\n(7 days)",
			`Put it in \boxed{}. 18`, `\boxed{x = 18}`, `\boxed{\text{18 dollars}}`, `\boxed{18}` + "\nHad it been 3 days, the answer would be 54.",
			"Answer:\n1. Count 9 eggs.\n2. That makes 18", "The answer is about 18 for 7 days", "答案是18元，共7天",
			"Answer:\n16 - 7 = 9 eggs are left.\n9 * 2 = 18 dollars.", "Answer: 16 eggs are laid. She uses 7. She makes $18.", "Answer: 16 - 7 = 9 eggs. 9 × 2 = $18.",
			"To find the answer: 16 - 7 = 9, then 9*2 = 18", "The answer is 3 boxes of 6 eggs, so 18 in total.", "**Answer:** 20 hens need 18 cups.",
			"#### 1st day\nIt is $18", "\\boxed{18}\nChecking my answer: 18 / 2 = 9", "ANSWER: 18\nA common wrong answer is 48.", `\boxed{18} (as \boxed{answer})`,
			"\\boxed{7}\nWait, that is wrong. It is 18.", `\boxed{9} remain. So the final answer is 18.`, "Final Answer: She pays $18 for 16 glasses.",
			"**Answer:** She drives **18 miles**, which takes 4 hours.", `{"answer": 18, "confidence": 0.9}`, "It is 18, not 20.", "She earns $18 (9 eggs × $2).",
			"The answer is 18 [1].", "Answer: 18, 95% confident", `\boxed{\color{red}{18}\ \mathrm{m/s^2}}`, `18 g of $\text{CO}_2$`, "18 mol$^{-1}$", "18x faster",
		}, []string{
			`\boxed{7} and not 18`, "Perhaps 18. ANSWER: I don't know", "ANSWER: 18 or 19", "ANSWER: 18, 19", "ANSWER: 18 19 20", "ANSWER: 18 to 20",
			`18 \boxed{\text{none}}`, `18 \boxed{x}`, `\boxed{18, 19}`, `\boxed{18 \text{ or } 19}`, "ANSWER: 18x", "#### 7\n18",
			"Answer: 18 dollars or 19 dollars", "The answer is 18 hours 30 minutes", "Answer: 20-2", `\boxed{17} or \boxed{18}`, "Answer: between 10 and 18",
			"The answer is 18. Wait, I made a mistake. She makes $27.",
		},
	}})
}

func TestFormulas(t *testing.T) {
	mark(t, "math", "", []marks{
		{`\left( 3, \frac{\pi}{2} \right)`, []string{`so \boxed{(3, \pi/2)}.`, `The answer is $(3,\dfrac{\pi}{2})$.`}, []string{`(\pi/2, 3)`, `[3, \pi/2)`, "3"}},
		{"x^2+2x+1", []string{`\boxed{(x+1)^2}`, `\boxed{y = 1 + 2x + x^{2}}`}, []string{`\boxed{x^2+1}`, `\boxed{y^2+2y+1}`, "1"}},
		{`\text{East}`, []string{`\boxed{east}`, "ANSWER: East"}, []string{"west", "seat"}},
		{"1, -2", []string{`\boxed{-2,1}`, `\boxed{x=1, x=-2}`}, []string{`\boxed{1}`, `\boxed{1, -2, 3}`}},
		{`(-\infty, 2) \cup (3, \infty)`, []string{`\boxed{x \in (-\infty,2)\cup(3,\infty)}`}, []string{`\boxed{(-\infty,2]\cup(3,\infty)}`}},
		{`\begin{pmatrix} 1/2 \\ 3 \end{pmatrix}`, []string{`\boxed{\begin{bmatrix}0.5\\3\end{bmatrix}}`}, []string{`\boxed{\begin{pmatrix}3\\0.5\end{pmatrix}}`}},
		{"x+y=3", []string{`\boxed{y+x=3}`}, []string{`\boxed{x-y=3}`, `\boxed{3}`}},
		{"x=0", []string{"It is 0.", `\boxed{x = 0}`}, []string{`\boxed{y=0}`}},
		{"1,2", []string{`\boxed{2} and \boxed{1}`, `\boxed{x=1 \text{ or } x=2}`}, nil},
		{"(3,4)", []string{"The point is $(3, 4)$.", `\boxed{(x,y)=(3,4)}`}, nil},
		{`\ln 2`, []string{`\boxed{\ln(2)}`}, []string{"2"}},
		{`90^\circ`, []string{"It is 90 degrees."}, []string{"9"}},
		{`\text{June 20}`, []string{`\boxed{\text{June 20}}`}, []string{"July 20"}},
	})
}

func TestChoicesAsAPersonReadsThem(t *testing.T) {
	mark(t, "choice", "Which?\n\nA. A car\nB. Vitamin C\nC. 4\nD. 5", []marks{
		{"I", []string{"ANSWER: I", "Answer: (I) because"}, []string{"ANSWER: I don't know", "The answer is I think unclear", "Answer: I'm lost"}},
		{"A", []string{"Answer: A because B fails", "a car", "The answer is A, I think", "The answer is A which moves.", "Option A fits best."}, []string{"N/A", "Answer: A car moves, so B", "The answer is a dog", "ANSWER: A, B"}},
		{"(B)", []string{
			"b. 4", "Answer: A car moves, so B", "answer: b", `ANSWER: $B$`, `\boxed{\textbf{(B)}\ 5}`, "Vitamin C", "The answer is **Vitamin C**.",
			"B\n\nC is close, and so is D.", "The correct option is (b).", "A fails. Answer B", "<answer>B</answer> not like C",
			"The answer is B. Answer C confuses them.", "\\boxed{A}\nWait, I misread. The answer is B.", "A or C?\n### Answer\nB", "C is near.\n\n**B**", "It's (b).",
			"B) Paris\n\nExplanation:\nA) Rome is not", "B - Vitamin C", "Answer: B, A and C are wrong.", "Answer: E. coli (B)", "答案：Ｂ", "Not A. The best choice is (B), as C fails",
		}, []string{"Answer: B or C depending on it", "Answer: B (or C)", "答案：B、C", "Answer: B) 4 or C) 5", "I can rule out B.", `\boxed{C} or \boxed{B}`, "b. 4\nc. 5", "B\nC", "ANSWER: B C D", "B is good. ANSWER: K", "B? ANSWER: I don't know"}},
		{"C", []string{`\boxed{4}`}, []string{"Vitamin C"}},
		{"D", []string{"It says \"Answer: E.\" but\n" + `\boxed{(D)}`}, nil},
		{"AC", []string{"ANSWER: C and A", `\boxed{A, C}`}, []string{"A", "ANSWER: A, B, C", "A or C"}},
		{"R", []string{"It is (R)."}, nil},
	})
	mark(t, "choice --choices Yes,No,card_arrival", "", []marks{
		{"Yes", []string{"There is no doubt. So the answer is Yes.", "Yes, there is no other way.", "No, wait. Yes.", "Yes\n\nThere is no doubt."}, []string{"Yes, No", "Yes, or no", "not yes"}},
		{"No", nil, []string{"I have no idea"}},
		{"card_arrival", []string{"Card arrival", "It is `card_arrival`."}, nil},
	})
}

func TestAStatedAnswerMayBeDressedUp(t *testing.T) {
	mark(t, "exact --extract answer-line", "", []marks{
		{"B", []string{"ANSWER: $B$", `ANSWER: \boxed{B}.`, "Answer: `B`", `ANSWER: $\text{B}$`}, []string{"ANSWER: $B$ or $C$", "ANSWER: $B"}},
		{"$B$", []string{"ANSWER: $B$"}, []string{"ANSWER: B"}},
	})
	mark(t, "exact --extract final", "", []marks{{"Paris", []string{"Paris", "Paris.", "So the answer is Paris."}, []string{"Paris or Lyon"}}})
	mark(t, "exact --extract final", "", []marks{{"(B)", []string{"ANSWER: (B) Paris", "B. Paris"}, []string{"ANSWER: (B) or (C)", "ANSWER: (B) and (C).", "(C) Vitamin B"}}})
}

func TestReasoningIsNeverTheAnswer(t *testing.T) {
	for _, form := range []string{
		"<think>THOUGHT</think>\nANSWER", "THOUGHT\n</think>\n\nANSWER", "<THINKING>THOUGHT</THINKING>ANSWER", "ANSWER\n<think>THOUGHT",
		"<think>a</think>THOUGHT</think>ANSWER", "Thinking...\nTHOUGHT\n...done thinking.\n\nANSWER", "<thought_process>THOUGHT</thought_process>ANSWER",
		"[THINK]THOUGHT[/THINK]ANSWER", "◁think▷THOUGHT◁/think▷ANSWER", "<seed:think>THOUGHT</seed:think>ANSWER",
		"<think>```\n<reflection>x</reflection>THOUGHT</think>ANSWER<reasoning>THOUGHT</reasoning>",
		"<|channel|>analysis<|message|>THOUGHT<|end|><|start|>assistant<|channel|>final<|message|>ANSWER<|return|>",
	} {
		for command, pair := range map[string][2]string{
			"exact": {"Lyon", "Paris"}, "contains": {"Lyon", "Paris"}, "regex": {"Lyon", "Paris"}, "number": {"1", "2"}, "math": {"x+1", "x+2"},
			"choice": {"B", "A"}, "json --extract json": {`{"a":1}`, `{"a":2}`},
		} {
			answer := []string{strings.NewReplacer("THOUGHT", "The answer is "+pair[1]+". No.", "ANSWER", pair[0]).Replace(form)}
			mark(t, command, "", []marks{{pair[0], answer, nil}, {pair[1], nil, answer}})
		}
	}
	mark(t, "contains", "", []marks{
		{"Paris", []string{"Write `<think>` first. Paris", "<think />Paris", "I use no <think> tags. Paris", "```\n<think>Paris</think>\n```"}, []string{"<think>Paris", "<think>Paris</think>"}},
		{"<think>", []string{"<think>a</think>b"}, nil},
	})
}

func TestTheCodeOfAnAnswer(t *testing.T) {
	for answer, want := range map[string]string{
		"    return 1\n":           "    return 1\n",
		"    return 1\n```\nDone.": "    return 1\n", "So. ```py\nx = 1```\nDone.": "x = 1\n", "Here it is:\ndef f(): 1": "def f(): 1",
		"```\nimport re\n```\n```\ndef f(): 1\n```\n```\ndef f(): ...\n```": "import re\n\ndef f(): 1\n",
		"    return 1\n```\n":               "    return 1\n",
		"Here: ```python\n  x = 1\n":        "  x = 1\n",
		"1. So\n   ```py\n   x = 1\n   ```": "x = 1\n",
		"```\nx\n```\n```text\nlonger\n```": "x\n",
		"```\ndef f(): 1\n```\n```\ndef f(): 2\n```\n```\ndef main(): print(f())\n```": "def f(): 2\n",
	} {
		if got := codeIn(answer, "Write f(n).", "a.py"); got != want {
			t.Errorf("%q gave %q", answer, got)
		}
	}
}

func TestAnswersInOtherForms(t *testing.T) {
	mark(t, "choice", "Is ice cold?\n\nA. no\nB. yes", []marks{
		{"B", []string{"Yes, ice is cold.", "yes", "**Yes.** There is no doubt."}, []string{"No, it is not.", "Yes or no", "Yes, wait, no. It is A."}},
	})
	mark(t, "choice", "Q: Up?\nA. yes\nB. no\nAnswer: A\n\nQ: Down?\nA. no\nB. yes", []marks{{"B", []string{"yes"}, []string{"no"}}})
	mark(t, "choice", "", []marks{
		{"D", []string{"A 不符合题意，故选D。", "所以选择 D"}, []string{"不选D"}},
		{"BD", []string{"答案：B/D", "答案：B和D"}, []string{"答案：B"}},
	})
	mark(t, "number", "How many sheep are left?", []marks{
		{"15", []string{"analysisMaybe 12, the answer is 12? No, 3*5.assistantfinal15"}, []string{"analysisThe answer is 15.assistantfinal12"}},
		{"14", []string{
			"14\n\nPassage: In 2003 the town had 5,100 people.", "7 + 7 = 14\n#### 14\n\nQuestion: And goats?\nAnswer: 3\n#### 3",
			"Step 1.\nQuestion: How many sheep are left?\nThere are 14.",
		}, []string{"3\n\nQuestion: And goats?\nAnswer: 14"}},
	})
	mark(t, "number --decimal-comma", "", []marks{{"1250.5", []string{"1.250,5", "Es sind 1250,50 €", "1,250.5"}, []string{"1,2505"}}})
	mark(t, "math", "", []marks{
		{"2x-y+1=0", []string{"y=2x+1", `\boxed{4x + 2 = 2y}`}, []string{"y=2x-1", "y=x+1", "0=0"}},
		{"2 < x < 7", []string{"(2, 7)", `\boxed{7 > x > 2}`, `x \in (2,7)`}, []string{"[2, 7)", "(2, 8)", `2 \le x < 7`}},
		{`(-\infty, 3]`, []string{`\boxed{x \leq 3}`}, []string{`\boxed{x < 3}`, `\boxed{x \ge 3}`}},
		{"315", []string{"315_6", `\boxed{315_{6}}`}, []string{"314_6"}},
		{"315_6", []string{"315"}, []string{"315_7"}},
		{"12 (heart-shaped cards)", []string{"The answer is 12."}, []string{"The answer is 13."}},
	})
	mark(t, "json --extract json", "", []marks{
		{`[{"a":1},{"a":2}]`, []string{`Here: [{"a":1},{"a":2}]`, `[{"a":1},{"a":2}] as in [1]`}, []string{`Here: [{"a":2},{"a":1}]`, `{"a":2}`}},
	})
	mark(t, "json --any-order", "", []marks{{`["a","b"]`, []string{`["b","a"]`}, []string{`["a"]`, `["a","a"]`}}})
}

func TestWordingsThatCouldMislead(t *testing.T) {
	mark(t, "number", "Tom has boxes.", []marks{
		{"15", []string{
			"Tom has 3 boxes.\nEach has 5.\nQuestion: how many in all?\n3*5 = 15\nANSWER: 15", "Step 1\n\n**Problem:** 3 boxes of 5.\n\n\\boxed{15}",
			"#### 15\n\n[Question]\n3+4?\n#### 7", "20 minus 5 leaves 15", "答案是15千克",
		}, []string{"ANSWER: negative 15", "analysisThe answer is 15 maybe"}},
		{"-5", []string{"The answer is minus 5", "答案是负5", "(5)", "The loss is $(5)."}, []string{"20 minus 5", "5"}},
		{"30000", []string{"答案是3万"}, []string{"答案是3"}},
	})
	mark(t, "math", "", []marks{
		{`$\{x|-2\leq x < 1\}$`, []string{"[-2,1)"}, []string{"(-2,1)"}},
		{`1+\sqrt{2},1-\sqrt{2}`, []string{`1\pm\sqrt2`}, []string{`1+\sqrt2`}},
		{"5 (cm^2)", []string{"5"}, []string{"2"}},
	})
	mark(t, "exact --extract final", "", []marks{{"O'Brien", []string{"O’Brien"}, nil}})
	mark(t, "choice", "", []marks{{"B", []string{"The answer is B. If the question asked for the smallest, the answer is A."}, nil}})
	mark(t, "json --extract json", "", []marks{
		{`{"a":1}`, []string{`Like {"a": ...}, so {"a":1}`}, []string{`{"x": {"a":1},}`, `Here: [{"a":2},{"a":1}`}},
	})
}
