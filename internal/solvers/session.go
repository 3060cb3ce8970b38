package solvers

import (
	"net/http"

	"github.com/google/uuid"
)

// session is what a solution keeps from one turn of a case to the next.
type session struct {
	id string
	// worker is the process that has the conversation, and release takes it back.
	worker  *worker
	release func(*worker)
	// cookies are a service's.
	cookies http.CookieJar
}

// newSession gives it a UUID, as some services take no other id.
func newSession() *session { return &session{id: uuid.NewString()} }

// dismiss ends a process that is of no more use.
func (s *session) dismiss() {
	s.worker.kill()
	s.worker = nil
}

func (s *session) end() {
	if s.worker != nil {
		s.release(s.worker)
	}
}
