package repos

import (
	"context"
	"errors"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/task"
)

// MostInputBytes limits the inputs of a task whose cases are handed out one by one.
const MostInputBytes = 64 << 20

// ReadInputs fetches the files of each case, by its id and their names.
func (f *Fetcher) ReadInputs(ctx context.Context, v model.Version) (inputs map[string]map[string]string, _ error) {
	err := f.With(ctx, SourceOf(v), Names, func(ctx context.Context, s gitsrc.Snapshot) (err error) {
		if v.Tree == "" { // others may be allowed to read its folder, and not the rest of its repository
			return Refusal("it uses files outside its folder")
		}
		inputs, err = task.CommittedInputs(ctx, s, MostInputBytes)
		if why, isOfTask := errors.AsType[task.Unfit](err); isOfTask {
			return Refusal(why)
		}
		return err
	})
	return inputs, err
}
