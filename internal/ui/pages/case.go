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
	// Changed is set when the case's files are no longer those of the run. Question is then from its conversation, or empty.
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
