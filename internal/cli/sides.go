package cli

import (
	"errors"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/workspace"
)

// sides reads what the arguments name. Of suites it keeps the tasks that --task names.
func (t *target) sides(args []string) (workspace.Sides, error) {
	sides, err := t.suites(args)
	if sides == nil && err == nil {
		sides, err = t.sidesOfOneTask(args)
	}
	if err != nil || !compare.IsSuite(sides.Groups()) {
		return sides, err
	}
	return t.ofTasks(sides)
}

// suites returns nil unless each argument stands for one. A run's id stands for that run alone.
func (t *target) suites(args []string) (sides workspace.Sides, err error) {
	w := workspace.Open(t.workspace)
	isFile := func(name string) bool { return paths.Exists(name) && !paths.IsDir(name) }
	if len(args) == 0 && t.alias() == "" || len(args) == 1 && t.alias() == "" && !isFile(args[0]) && !workspace.IsRunID(args[0]) {
		return w.LatestSuites(firstOr(args, workspace.Latest))
	}
	if len(args) == 1 && isFile(args[0]) {
		if base, err := w.Load(args[0], ""); err != nil || !compare.IsSuite(base.Groups()) || len(base.Columns()) > 1 {
			return nil, nil //nolint:nilerr // it is read again, as any file is
		}
		args = append(slices.Clip(args), workspace.Latest)
	}
	for _, reference := range args {
		var more workspace.Sides
		switch {
		case isFile(reference):
			more, err = w.Load(reference, "")
		case !workspace.IsRunID(reference):
			more, err = w.LatestSuite(reference)
		}
		if err != nil || !compare.IsSuite(more.Groups()) {
			return nil, nil //nolint:nilerr // as above
		}
		sides = append(sides, more...)
	}
	return sides, nil
}

func (t *target) sidesOfOneTask(args []string) (sides workspace.Sides, err error) {
	if _, err := t.series(); t.asksForSeveral() {
		return nil, err
	}
	w := workspace.Open(t.workspace)
	switch len(args) {
	case 0:
		series, err := t.series()
		if err != nil {
			return nil, err
		}
		return series.LatestSides()
	case 1:
		return w.LoadAgainstLatest(args[0], t.alias())
	}
	for _, reference := range args {
		more, failure := w.Load(reference, t.alias())
		sides = append(sides, more...)
		err = errors.Join(err, failure)
	}
	return sides, err
}
