package viewer

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/kballard/go-shellquote"

	"trapstreet/internal/author/labels"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

const maxFormBytes = 16 << 10

// marking is a person's work on one run's answers, or on two runs': the base's, and then the new one's.
type marking struct {
	runs  []workspace.RunDir
	views []pages.RunView
	// ids are those of the cases that all the runs have, and id the one that is shown.
	ids   []string
	id    string
	path  string
	marks labels.Marks
}

// openMarking takes the first case without a mark, unless one is named.
func (v *viewer) openMarking(r *http.Request) (m marking, err error) {
	runs := v.runs()
	counts := map[string]int{}
	for _, address := range slices.DeleteFunc([]string{r.URL.Query().Get("compare"), r.PathValue("id")}, func(address string) bool { return address == "" }) {
		run, view, err := v.view(runs, address)
		if err != nil {
			return m, err
		}
		if !run.isFinished() {
			return m, fmt.Errorf("run %s has not finished, and its answers may yet change", run.ID)
		}
		m.runs, m.views = append(m.runs, run.dir), append(m.views, view)
		for _, c := range view.Report.Cases {
			counts[c.ID]++
		}
	}
	m.ids = slices.DeleteFunc(m.views[0].Report.CaseIDs(), func(id string) bool { return counts[id] < len(m.runs) })
	m.path = v.workspace.MarksPath(m.runs...)
	if v.leadsOutside(filepath.Dir(m.path)) || v.leadsOutside(m.path) {
		return m, errors.New("the file of the marks is a link that leads out of the workspace")
	}
	if m.marks, err = labels.ReadMarks(m.path, m.ids); err != nil {
		return m, err
	}
	if len(m.ids) == 0 {
		return m, errors.New("there is no case to mark")
	}
	m.id = cmp.Or(r.URL.Query().Get("id"), m.unmarkedFrom(0))
	if !slices.Contains(m.ids, m.id) {
		return m, fmt.Errorf("there is no case %.100q to mark", m.id)
	}
	return m, nil
}

// unmarkedFrom goes round to the start. When all are marked, it is the case in that place.
func (m marking) unmarkedFrom(place int) string {
	for i := range m.ids {
		if _, isMarked := m.marks[m.ids[(place+i)%len(m.ids)]]; !isMarked {
			return m.ids[(place+i)%len(m.ids)]
		}
	}
	return m.ids[place%len(m.ids)]
}

// isSwapped is a coin toss for each case of two runs, and says that the new run's answer is shown first.
func (m marking) isSwapped() bool {
	return len(m.runs) == 2 && filehash.Value([]string{filepath.Base(m.path), m.id})[0] < '8'
}

// choices returns the buttons, and the label that each gives.
func (m marking) choices() ([]pages.MarkChoice, []float64) {
	if len(m.runs) == 1 {
		return []pages.MarkChoice{{Value: "right", Text: "Right", Key: "y"}, {Value: "wrong", Text: "Wrong", Key: "n"}}, []float64{1, 0}
	}
	choices := []pages.MarkChoice{{Value: "first", Text: "Answer 1", Key: "1"}, {Value: "tie", Text: "Neither", Key: "0"}, {Value: "second", Text: "Answer 2", Key: "2"}}
	if m.isSwapped() {
		return choices, []float64{1, compare.Tie, 0}
	}
	return choices, []float64{0, compare.Tie, 1}
}

func withCase(r *http.Request, id string) string {
	query := r.URL.Query()
	query.Set("id", id)
	return (&url.URL{Path: r.URL.Path, RawQuery: query.Encode()}).String()
}

func (v *viewer) markPage(f pages.Frame, r *http.Request) (templ.Component, error) {
	m, err := v.openMarking(r)
	if err != nil {
		return nil, err
	}
	place := slices.Index(m.ids, m.id)
	mark, isMarked := m.marks[m.id]
	page := pages.MarkView{
		CaseID: m.id, Note: mark.Note, Token: v.token, Place: place + 1, Cases: len(m.ids), Marked: len(m.marks),
		Back:     strings.TrimSuffix(r.URL.Path, "/mark"),
		Previous: withCase(r, m.ids[(place+len(m.ids)-1)%len(m.ids)]), Next: withCase(r, m.ids[(place+1)%len(m.ids)]),
	}
	runs := v.runs()
	for _, view := range m.views {
		_, shown, err := v.caseView(runs, view.ID, m.id)
		if err != nil {
			return nil, err
		}
		page.Question, page.Expected = cmp.Or(page.Question, shown.Question), cmp.Or(page.Expected, shown.Expected)
		page.Answers = append(page.Answers, shown.Answer)
	}
	if m.isSwapped() {
		slices.Reverse(page.Answers)
	}
	choices, values := m.choices()
	if i := slices.Index(values, mark.Label); isMarked && i >= 0 {
		choices[i].IsChosen = true
	}
	page.Choices = choices
	page.Agreement, page.Command = v.agreement(m)
	return pages.Mark(f, page), nil
}

// agreement holds the marks against the run's judge, or the picks against the model that last chose between the two.
func (v *viewer) agreement(m marking) (facts [][2]string, command string) {
	judged := m.views[0].Report
	line := []string{"tp", "compare", m.runs[0].ID}
	if len(m.runs) == 2 {
		line = append(line, m.runs[1].ID, "--judge", "llm --model ID")
		judged = &report.Report{}
		if pairing := v.workspace.LatestPairing(m.runs[0], m.runs[1]); pairing.Dir != "" && !v.leadsOutside(pairing.ReportPath()) {
			stored, _ := pairing.Report()
			judged = cmp.Or(stored, judged)
		}
	}
	if agreement, err := compare.WithLabels(judged, m.marks.Labels()); err == nil { // or it has scored none of those cases
		facts, _ = ui.DescribeAgreement(agreement, 0)
	}
	return facts, shellquote.Join(append(line, "--marks", paths.Short(m.path))...)
}

// mark saves one, and goes on to the next case without any.
func (v *viewer) mark(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, why string) {
		pages.Serve(w, r, status, pages.Refusal(pages.Frame{URL: r.URL, Local: true, Back: r.URL.RequestURI()}, why))
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if subtle.ConstantTimeCompare([]byte(r.PostFormValue("token")), []byte(v.token)) != 1 {
		refuse(http.StatusForbidden, "the mark was not saved, as the page is not from this viewer; load it again")
		return
	}
	v.marking.Lock()
	defer v.marking.Unlock()
	m, err := v.openMarking(r)
	if err != nil {
		refuse(http.StatusNotFound, err.Error())
		return
	}
	choices, values := m.choices()
	chosen := slices.IndexFunc(choices, func(choice pages.MarkChoice) bool { return choice.Value == r.PostFormValue("label") })
	if chosen < 0 {
		refuse(http.StatusBadRequest, "that is no mark")
		return
	}
	m.marks[m.id] = labels.Mark{Label: values[chosen], Note: words.Short(strings.TrimSpace(r.PostFormValue("note")), labels.LongestNote)}
	if err := m.marks.Save(m.path, m.runs[len(m.runs)-1].Answering().ID); err != nil {
		refuse(http.StatusInternalServerError, "the mark was not saved: "+err.Error())
		return
	}
	http.Redirect(w, r, withCase(r, m.unmarkedFrom(slices.Index(m.ids, m.id)+1)), http.StatusSeeOther)
}
