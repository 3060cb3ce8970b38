package pages

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/workspace"
)

// CaseView is one case of a run, with all that is known of it.
type CaseView struct {
	Run    RunView
	Result report.CaseResult
	// Question is as the task has it now. Changed is set when its files are no longer those of the run.
	Question string
	Changed  bool
	// Answer and Expected stand in where the judge did not name them.
	Answer, Expected string
	Solution, Judge  *atif.Trajectory
	// Sent is what a server graded, and JudgeStderr the end of what its judge said besides.
	Sent        *report.Answer
	JudgeStderr string
	// Trouble says why a conversation cannot be shown.
	Trouble string
	// Changes are what the solution did to the folder that it worked in.
	Changes changes.Record
	Files   []File
	// Unlisted counts the files that are not among Files, by where they are.
	Unlisted []Unlisted
}

// File is one of a case's files, by its path in the run's folder. Its text is empty when it is only listed.
type File struct {
	Path string
	workspace.Excerpt
}

// Unlisted is a number of files in one folder.
type Unlisted struct {
	Folder string
	Count  int
}

// PictureExtensions are those of the files that are shown as pictures.
var PictureExtensions = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"}

func (file File) isPicture() bool {
	return slices.Contains(PictureExtensions, strings.ToLower(path.Ext(file.Path)))
}

func (v CaseView) addressOf(file string) string {
	return v.Run.address() + (&url.URL{Path: "/files/" + file}).EscapedPath()
}

func (v CaseView) nameOf(file File) string {
	return visible(strings.TrimPrefix(file.Path, v.Result.ID+"/"))
}

func (v CaseView) listed() []File {
	return slices.DeleteFunc(slices.Clone(v.Files), func(file File) bool { return file.Text != "" })
}

// trajectoryAddress leads to a conversation's whole text.
func (v CaseView) trajectoryAddress(step string) string {
	if v.Run.Entry != nil {
		return v.Run.address() + "/trajectory.json?id=" + url.QueryEscape(v.Result.ID)
	}
	return v.addressOf(v.Result.ID + "/" + step + "/trajectory.json")
}

// feedback is the judge's, with the files' content where it names no answer or expected value.
func (v CaseView) feedback() report.Feedback {
	f := v.Result.Feedback()
	if f.Answer == nil && v.Answer != "" {
		f.Answer = jsonval.Of(v.Answer)
	}
	if f.Expected == nil && v.Expected != "" {
		f.Expected = jsonval.Of(v.Expected)
	}
	return f
}

func (v RunView) caseAddress(id string) string {
	return v.address() + "/case?id=" + url.QueryEscape(id)
}

// stepPair is one row of two conversations side by side. A side that has ended has no step.
type stepPair struct {
	base, next *atif.Step
	// parts marks where the two first differ, in what the program sent or in what the model did.
	same, parts bool
	// marked is set where the differing words are worth showing. After the two have parted, most words differ.
	marked bool
}

// pairSteps lines two conversations up. A changed system prompt is often the change under test, so where
// they part is looked for after it.
func pairSteps(a, b []atif.Step) (pairs []stepPair) {
	isSystem := func(steps []atif.Step) bool { return len(steps) > 0 && steps[0].Source == atif.System }
	for parted := false; len(a)+len(b) > 0; {
		var pair stepPair
		system := isSystem(a) || isSystem(b)
		if len(a) > 0 && isSystem(a) == system {
			pair.base, a = &a[0], a[1:]
		}
		if len(b) > 0 && isSystem(b) == system {
			pair.next, b = &b[0], b[1:]
		}
		pair.same = pair.base != nil && pair.next != nil && atif.Same(*pair.base, *pair.next)
		pair.parts = !pair.same && !parted && !system
		pair.marked = !pair.same && !parted
		pairs = append(pairs, pair)
		parted = parted || pair.parts
	}
	return pairs
}

// pairConversations takes them in their order when both runs had as many, and otherwise only the longest of each.
func pairConversations(base, next *atif.Trajectory) (pairs [][2]*atif.Trajectory) {
	a := base.Conversations()
	b := next.Conversations()
	if len(a) != len(b) {
		return [][2]*atif.Trajectory{{base, next}}
	}
	for i := range a {
		pairs = append(pairs, [2]*atif.Trajectory{a[i], b[i]})
	}
	return pairs
}
