// Package guest is tp's own process inside a container, and the host's way of talking to it.
//
// The guest is the container's first process. It runs commands, moves files and carries calls to the
// proxy, so an engine has only to start it, and an image needs no tools. The host speaks to it over
// its stdin and stdout, which nothing else inside can reach. When those close it exits, and takes
// the container with it, however the host has ended.
package guest

import (
	"encoding/gob"
	"errors"
	"io"
	"sync"
)

// Flag starts tp as the guest.
const Flag = "--guest"

// Places inside a container or a sandbox.
const (
	Dir    = "/run/tp"
	Socket = Dir + "/proxy"
)

// Command is a program to run inside.
type Command struct {
	// Args that start with "tp" mean this very program. Without any, nothing is run.
	Args []string
	Env  []string
	// Dir is made if need be. User is a name or a number, with a group after a colon, or empty for root.
	Dir, User string
	Stdin     []byte
	// Ready, if set, is a file whose coming is enough: the program is then left to run on.
	Ready string
	// Last ends every process of the container as soon as the program has ended.
	Last bool
}

// Setup removes a file or folder, makes folders that are new, empty and open to all, and then writes files.
type Setup struct {
	// Remove goes, but for what matches a pattern of Spare.
	Remove  string
	Spare   []string
	Folders []string
	// Files are left out where their folder does not exist.
	Files map[string][]byte
	// Pause, before all else, stops every process until the next Watch.
	Pause bool
	// Save keeps a copy of a folder where no process can reach it. Restore puts that copy there, and goes in a later Setup than Seclude.
	Save, Restore string
	// Seclude, after the Folders are made, gives them a content that only later jobs can reach. It needs Secluding.
	Seclude bool
}

// Secluding are the capabilities that a guest needs to seclude folders. No command gets the first. Those that start before the
// seclusion do not get the second, and Linux then keeps them out of the later ones' memory and their files in /proc.
var Secluding = []string{"SYS_ADMIN", "SETPCAP"}

// ErrMeddled is the error for a process that touched what is not its own.
var ErrMeddled = errors.New("a process that the solution left running went for the tests or the reward")

// request is a message from the host. One of the first five starts a job, and there is one job at a time.
type request struct {
	Run       *Command
	Setup     *Setup
	Put, Get  string
	Watch     []string
	Exclude   []string
	KeepModes bool

	// Data and End are the archive of a Put. Stop ends the job early.
	Data      []byte
	End, Stop bool
}

// reply is a message from the guest. The first has only Address, and a job's last has Done.
type reply struct {
	// Address is where programs inside reach the proxy.
	Address        string
	Stdout, Stderr []byte
	Done           bool
	Exit           int
	Error          string
	NotFound       bool
}

// sender writes messages from any goroutine.
type sender struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func newSender(w io.Writer) *sender { return &sender{encoder: gob.NewEncoder(w)} }

func (s *sender) send(message any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.encoder.Encode(message)
}

// writer sends what is written to it as messages.
type writer struct {
	*sender
	wrap func([]byte) any
}

func (w writer) Write(data []byte) (int, error) { return len(data), w.send(w.wrap(data)) }
