package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/redact"
)

// Call is one line of calls.jsonl. Times are in seconds.
type Call struct {
	Start time.Time `json:"start"`
	// Status is 0 when no reply came.
	Status   int    `json:"status"`
	Provider string `json:"provider"`
	Model    string `json:"model,omitempty"`
	// FirstByte and Duration start when the call was last sent, which was after Waiting for a rate limit.
	FirstByte float64 `json:"time_to_first_byte"`
	Duration  float64 `json:"duration"`
	Waiting   float64 `json:"waiting"`
	// Tokens and CostUSD are nil when they are not known in full.
	*Tokens
	CostUSD     *float64 `json:"cost_usd"`
	RateLimited int      `json:"rate_limited,omitempty"`
	Replayed    bool     `json:"replayed,omitempty"`
	Error       string   `json:"error,omitempty"`
}

// Tokens do not overlap, as in a report.
type Tokens struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	CacheRead  int64 `json:"cache_read_tokens,omitempty"`
	CacheWrite int64 `json:"cache_write_tokens,omitempty"`
}

// Files say where a recorder writes, and whose calls they are.
type Files struct {
	Calls, Trajectory string
	// TempDir is on the same file system.
	TempDir          string
	Program, Session string
}

// saveAfter is how long a change may wait to be saved. It bounds what is lost when tp is killed.
const saveAfter = 250 * time.Millisecond

// Recorder keeps the transcript of one step. It reads requests in the background, so that calls do
// not wait for it, and makes no file until there is a call. It is safe for concurrent use.
type Recorder struct {
	files Files
	keys  *redact.Keys

	start   sync.Once
	work    chan func()
	stopped chan struct{}

	// These belong to the goroutine that does the work.
	conversations conversations
	waiting       []*Exchange
	calls         *os.File
	err           error
}

// NewRecorder returns a recorder that masks these keys.
func NewRecorder(files Files, keys *redact.Keys) *Recorder {
	return &Recorder{files: files, keys: keys}
}

// Exchange is a call that is under way. The reply's body is written to it, unpacked.
type Exchange struct {
	Reply
	recorder *Recorder
	at       time.Time

	// These belong to the recorder's goroutine.
	body         []byte
	begun        bool
	conversation *conversation
	ended        *Call
}

// Begin notes a request. Its body must not change afterwards.
func (r *Recorder) Begin(path string, body []byte) *Exchange {
	r.start.Do(func() {
		r.work, r.stopped = make(chan func(), 16), make(chan struct{})
		r.conversations = conversations{byID: map[string]*conversation{}, firstAt: map[key]string{}, items: map[string]string{}}
		go r.run()
	})
	e := &Exchange{Reply: Reply{dialect: dialectAt(path)}, recorder: r, body: body, at: time.Now()}
	r.work <- func() {
		if !e.advance() {
			r.waiting = append(r.waiting, e)
		}
	}
	return e
}

// advance adds the request to its conversation, and the reply if it has ended. It reports false when that has to wait.
func (e *Exchange) advance() bool {
	all := &e.recorder.conversations
	if !e.begun {
		asked := readRequest(e.dialect, e.body, all.items)
		if all.awaits(asked) {
			return false
		}
		e.begun, e.body = true, nil
		if len(asked.history) > 0 {
			e.conversation = all.begin(asked, e.at)
		}
	}
	if e.conversation != nil && e.ended != nil {
		all.end(e.conversation, &e.Reply, *e.ended)
	}
	return true
}

func readRequest(d *dialect, body []byte, items map[string]string) request {
	if d == nil || !json.Valid(body) {
		return request{}
	}
	members := gjson.ParseBytes(body).Map()
	if input := members["input"]; input.IsArray() && strings.Contains(input.Raw, itemReference) {
		members["input"] = resolved(input, items)
	}
	return request{
		history:   d.history(members),
		continues: cmp.Or(members["previous_response_id"].Str, members["conversation"].Str, members["conversation"].Get("id").Str),
		tools:     func() []jsonval.Value { return toolsOf(members["tools"]) },
	}
}

// End notes how the call ended. Nothing may be written to the exchange afterwards.
func (e *Exchange) End(call Call) {
	r := e.recorder
	r.work <- func() {
		e.ended = &call
		if e.begun {
			e.advance()
			r.waiting = slices.DeleteFunc(r.waiting, (*Exchange).advance)
		}
		if r.calls == nil && r.err == nil {
			r.calls, r.err = os.Create(r.files.Calls)
		}
		if r.err == nil {
			_, r.err = r.calls.Write(append(r.keys.JSON(redact.Answer, jsonval.Of(call)), '\n'))
		}
	}
}

// run saves less often as the transcript grows, so that saving stays a small share of the work.
func (r *Recorder) run() {
	defer close(r.stopped)
	var due <-chan time.Time
	for wait := saveAfter; ; {
		select {
		case do, open := <-r.work:
			if !open {
				if due != nil {
					r.save()
				}
				return
			}
			do()
			if due == nil {
				due = time.After(wait)
			}
		case <-due:
			started := time.Now()
			r.save()
			due = nil
			wait = max(saveAfter, 30*time.Since(started))
		}
	}
}

// save replaces the trajectory whole. It does not wait for the disk: after a power cut the case is done again.
func (r *Recorder) save() {
	trajectory := r.conversations.trajectory(r.files.Program, r.files.Session)
	if trajectory == nil || r.err != nil {
		return
	}
	temp := filepath.Join(r.files.TempDir, "trajectory-"+filehash.Value(r.files.Trajectory))
	r.err = os.WriteFile(temp, append(r.keys.JSON(redact.Answer, jsonval.Of(trajectory)), '\n'), 0o666)
	if r.err == nil {
		r.err = os.Rename(temp, r.files.Trajectory)
	}
}

// Close writes what is left, once every exchange has ended.
func (r *Recorder) Close() error {
	r.start.Do(func() {})
	if r.work == nil {
		return nil
	}
	close(r.work)
	<-r.stopped
	if r.calls != nil {
		return errors.Join(r.err, r.calls.Close())
	}
	return r.err
}
