package boards

import (
	"context"
	"testing"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

// stored is a version's rows, each at the sequence number of its place.
type stored struct {
	rows        []rank.Row
	rowsRead    int
	reportsRead int
}

func (s *stored) add(id string, score float64) {
	s.rows = append(s.rows, rank.Row{ID: id, Kind: rank.SelfReported, Shown: rank.Submission{ID: id, Score: &score}})
}

func (s *stored) cache() *Cache {
	return NewCache(Source{
		RowsSince: func(_ context.Context, _ string, sequence int64) ([]rank.Row, error) {
			s.rowsRead += len(s.rows[sequence:])
			return s.rows[sequence:], nil
		},
		Scores: func(context.Context, string, model.Version) (report.Scores, error) {
			s.reportsRead++
			return report.Scores{ByCase: map[string]float64{"a": 1}}, nil
		},
	})
}

func (s *stored) board(t *testing.T, c *Cache, epoch int64) *model.Board {
	version := model.Version{ID: "v", Sequence: int64(len(s.rows)), Epoch: epoch, Direction: report.HigherIsBetter}
	board, err := c.Board(t.Context(), model.Task{Metric: model.ByScore}, version, "")
	testkit.Must(t, err)
	return board
}

func TestOnlyWhatHasChangedIsRead(t *testing.T) {
	var s stored
	c := s.cache()
	s.add("low", 0.2)
	s.add("middle", 0.5)
	s.board(t, c, 0)
	s.add("high", 0.9)
	board := s.board(t, c, 0)

	if board.Rows() != 3 || board.Ranked[0].ID != "high" {
		t.Errorf("the board is %+v", board.Ranked)
	}
	if s.rowsRead != 3 {
		t.Errorf("3 rows were read %d times in all", s.rowsRead)
	}
}

func TestANewEpochForgetsDeletedRows(t *testing.T) {
	var s stored
	c := s.cache()
	s.add("stays", 0.2)
	s.add("deleted", 0.5)
	s.board(t, c, 0)
	s.rows = s.rows[:1]

	if board := s.board(t, c, 1); board.Rows() != 1 || board.Ranked[0].ID != "stays" {
		t.Errorf("the board is %+v", board.Ranked)
	}
}

func TestTheFirstViewHasItsMarks(t *testing.T) {
	var s stored
	c := s.cache()
	s.add("second", 0.2)
	s.add("first", 0.5)

	for range 2 {
		if _, isMarked := s.board(t, c, 0).AgainstLeader["second"]; !isMarked {
			t.Error("the second row has no mark")
		}
	}
	if s.reportsRead != 2 {
		t.Errorf("2 reports were read %d times in all", s.reportsRead)
	}
}
