package model

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"trapstreet/internal/report"
)

func TestEventsComeToTheSameInAnyOrderAndAnyNumberOfTimes(t *testing.T) {
	events := []Event{{Type: RunStarted, Payload: Payload{CasesTotal: new(20)}}}
	for ordinal := 1; ordinal <= 20; ordinal++ {
		events = append(events, Event{Type: CaseFinished, Payload: Payload{Ordinal: ordinal, Score: new(float64(ordinal))}})
	}
	events = append(events, Event{Type: RunFinished, Payload: Payload{Score: new(0.5)}}, Event{Type: Heartbeat})
	for i := range events {
		events[i].Seq = int64(i + 1)
	}
	var want LiveProgress
	wantCases := want.Take(events)
	if want.Status != LiveFinished || want.Acked != 23 || len(wantCases) != 20 {
		t.Fatalf("in order, they come to %+v", want)
	}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		jumbled := slices.Concat(events, events[:random.IntN(len(events))])
		random.Shuffle(len(jumbled), func(i, j int) { jumbled[i], jumbled[j] = jumbled[j], jumbled[i] })
		var got LiveProgress
		var gotCases []LiveCase
		for batch := range slices.Chunk(jumbled, 1+random.IntN(5)) {
			gotCases = append(gotCases, got.Take(batch)...)
		}
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotCases, wantCases) {
			t.Fatalf("seed %d gives %+v, and %d cases", seed, got, len(gotCases))
		}
	}
}

func TestTimeLeftGoesByTheCasesSinceTheRunResumed(t *testing.T) {
	resumed := time.Unix(1000, 0)
	p := LiveProgress{CasesTotal: 10, Began: resumed}
	earlier := []LiveCase{{Ended: resumed.Add(-time.Hour)}, {Ended: resumed.Add(-time.Hour)}}
	if got := p.TimeLeft(earlier); got != 0 {
		t.Errorf("before any case, %v is left", got)
	}
	if got := p.TimeLeft(append(earlier, LiveCase{Ended: resumed.Add(4 * time.Second)}, LiveCase{Ended: resumed.Add(6 * time.Second)})); got != 18*time.Second {
		t.Errorf("%v is left", got)
	}
}

func TestOnlyARunThatIsGoingOnGoesStale(t *testing.T) {
	run := LiveRun{Heard: time.Unix(0, 0), LiveProgress: LiveProgress{Status: LiveRunning}}
	got := []LiveStatus{run.StatusAt(time.Unix(45, 0)), run.StatusAt(time.Unix(46, 0))}
	run.Status = LiveFinished
	if got = append(got, run.StatusAt(time.Unix(46, 0))); !slices.Equal(got, []LiveStatus{LiveRunning, LiveStale, LiveFinished}) {
		t.Errorf("got %v", got)
	}
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"client_seq":1,"producer_generation":1,"type":"case_finished","payload":{"ordinal":1,"score":1},"client_occurred_at":"` + report.Timestamp(time.Unix(0, 0)) + `"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var e Event
		if json.Unmarshal([]byte(text), &e) != nil || e.Check() != nil {
			return
		}
		var p LiveProgress
		p.Take([]Event{e})
		if stored, err := json.Marshal(p); err != nil || len(stored) > 4000 {
			t.Errorf("it is stored in %d bytes: %v", len(stored), err)
		}
	})
}
