package term

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 16
	logEvery    = 3 * time.Second
	// longestSilence is for a log when no case ends.
	longestSilence = time.Minute
)

// Work is what a Progress is about.
type Work struct {
	Total int
	Done  []report.CaseResult
	// Spent includes the cases that are still running.
	Spent func() float64
	// Waiting counts the calls that wait for their turn.
	Waiting func() int
	// SeveralSolutions have no score in common. With ScoresOnly, the answers were paid for by another run.
	SeveralSolutions, ScoresOnly bool
}

// Progress shows a run as it goes: one live line at a terminal, plain lines in a log.
type Progress struct {
	p       *Printer
	work    Work
	started time.Time
	stop    chan struct{}
	drawing sync.WaitGroup

	mu                       sync.Mutex
	done, doneBefore, failed int
	scored                   int
	scoreSum, usd            float64
}

// StartProgress begins to show it.
func (p *Printer) StartProgress(work Work) *Progress {
	g := &Progress{p: p, work: work, doneBefore: len(work.Done), started: time.Now(), stop: make(chan struct{})}
	for _, c := range work.Done {
		g.count(c)
	}
	g.work.Done = nil // which may be large
	if p.terminal {
		g.drawing.Go(g.draw)
	} else {
		g.drawing.Go(g.log)
	}
	return g
}

// Add counts a case that has just finished.
func (g *Progress) Add(c report.CaseResult) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.count(c)
}

// log writes a line every few seconds, as long as cases end.
func (g *Progress) log() {
	ticker := time.NewTicker(logEvery)
	defer ticker.Stop()
	for told, at := g.doneBefore, g.started; ; {
		select {
		case <-g.stop:
			return
		case <-ticker.C:
		}
		g.mu.Lock()
		if g.done > told || time.Since(at) >= longestSilence {
			told, at = g.done, time.Now()
			g.p.line("[%d/%d] %s", g.done, g.work.Total, strings.Join(g.figures(), ", "))
		}
		g.mu.Unlock()
	}
}

func (g *Progress) count(c report.CaseResult) {
	g.done++
	if score, counted := c.CountedScore(); counted {
		g.scored++
		g.scoreSum += score
	}
	if c.HasTrouble() {
		g.failed++
	}
	usd, _, _ := c.Dollars()
	if g.work.ScoresOnly {
		usd = 0
	} else if c.WasReplayed() {
		usd, _ = c.Cost.Paid()
	}
	judging, _ := c.JudgeCost.Paid()
	g.usd += usd + judging
}

func (g *Progress) figures() []string {
	var parts []string
	if g.scored > 0 && !g.work.SeveralSolutions {
		parts = append(parts, "score "+words.Number(g.scoreSum/float64(g.scored), 3))
	}
	switch spent := max(g.work.Spent(), g.usd); {
	case g.usd > 0 && g.done < g.work.Total:
		projected := max(g.usd/float64(g.done)*float64(g.work.Total), spent)
		parts = append(parts, fmt.Sprintf("%s of ~%s", words.Dollars(spent), words.Dollars(projected)))
	case spent > 0:
		parts = append(parts, words.Dollars(spent))
	}
	if waiting := g.work.Waiting(); waiting > 0 {
		parts = append(parts, fmt.Sprintf("%d waiting", waiting))
	}
	elapsed := time.Since(g.started).Seconds()
	if fresh := g.done - g.doneBefore; fresh > 0 && g.done < g.work.Total {
		parts = append(parts, words.Seconds(elapsed/float64(fresh)*float64(g.work.Total-g.done))+" left")
	} else {
		parts = append(parts, words.Seconds(elapsed)+" so far")
	}
	if g.failed > 0 {
		parts = append(parts, words.Count(g.failed, "error"))
	}
	return parts
}

func (g *Progress) draw() {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case <-g.stop:
			g.p.setStatus("")
			return
		case <-ticker.C:
			g.p.setStatus(ansi.Truncate(g.statusLine(), g.p.width-1, "…"))
		}
	}
}

func (g *Progress) statusLine() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	filled := min(barWidth*g.done/max(g.work.Total, 1), barWidth)
	bar := g.p.paint(ui.Green, strings.Repeat("━", filled)) + g.p.paint(ui.Faint, strings.Repeat("─", barWidth-filled))
	return fmt.Sprintf("%s %d/%d  %s", bar, g.done, g.work.Total, strings.Join(g.figures(), "  "))
}

// Stop takes the live line away.
func (g *Progress) Stop() {
	close(g.stop)
	g.drawing.Wait()
}
