package pages

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
)

// TaskSettingsView is a task as who manages it can change it.
type TaskSettingsView struct {
	Task     model.Task
	Versions model.Versions
	Teams    []model.Membership
	// Typed is a form that has not been saved. What was changed in it stands in place of the task's own.
	Typed TaskForm
}

// TaskForm is the settings as they were sent. Beside each field it has what the field held when the page was loaded.
type TaskForm url.Values

const wasPrefix = "was_"

var taskFieldNames = []string{"title", "summary", "tags", "visibility", "ranking_metric", "owner"}

func storedFields(t model.Task) map[string]string {
	return map[string]string{
		"title": t.Title, "summary": t.Summary, "tags": strings.Join(t.Tags, ", "),
		"visibility": t.Visibility(), "ranking_metric": t.Metric, "owner": t.Owner,
	}
}

// Changed returns a field, or nil if it was left alone.
func (f TaskForm) Changed(name string) *string {
	form := url.Values(f)
	if !form.Has(name) || form.Has(wasPrefix+name) && form.Get(name) == form.Get(wasPrefix+name) {
		return nil
	}
	return new(form.Get(name))
}

// Outdated says which settings have changed since the page was loaded, and to what.
func (f TaskForm) Outdated(t model.Task) (changes []string) {
	form := url.Values(f)
	stored := storedFields(t)
	for _, name := range taskFieldNames {
		isSaved := form.Get(name) == stored[name] && f.Changed(name) != nil // as after a double click
		if form.Has(wasPrefix+name) && form.Get(wasPrefix+name) != stored[name] && !isSaved {
			changes = append(changes, fmt.Sprintf("%s to “%s”", strings.TrimSuffix(name, "_metric"), words.Short(stored[name], 200)))
		}
	}
	return changes
}

// Query keeps what was changed, for a link back to the page.
func (f TaskForm) Query() url.Values {
	query := url.Values{}
	for _, name := range taskFieldNames {
		if f.Changed(name) != nil {
			query[name], query[wasPrefix+name] = f[name], f[wasPrefix+name]
		}
	}
	return query
}

func (v TaskSettingsView) draft() model.Draft {
	stored := storedFields(v.Task)
	field := func(name string) string { return *cmp.Or(v.Typed.Changed(name), new(stored[name])) }
	return model.Draft{
		Ref: gitsrc.Redact(url.Values(v.Typed).Get("traptask_ref")), Title: field("title"), Summary: field("summary"),
		Tags: []string{field("tags")}, Visibility: field("visibility"), Metric: field("ranking_metric"), Owner: field("owner"),
	}
}

func (v TaskSettingsView) address(below string) string { return "/tasks/" + v.Task.ID + below }

func versionAddress(v model.Version) string { return "/tasks/" + v.TaskID + "?commit=" + v.ID }
