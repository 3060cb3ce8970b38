package wire

import (
	"encoding/json"
	"time"

	"trapstreet/internal/model"
)

// MaxEvents is how many one request may have.
const MaxEvents = 100

// A run reaches a server by one of two channels.
const (
	LiveChannel    = "local_report"
	GradingChannel = "platform_grading"
)

// Runtime says which client is speaking.
type Runtime struct {
	_            struct{} `additionalProperties:"true"`
	Orchestrator string   `json:"orchestrator,omitempty"`
	Executor     string   `json:"executor,omitempty"`
	TrapVersion  string   `json:"trap_version,omitempty"`
}

// Snapshot is how a live run stands.
type Snapshot struct {
	Status     model.LiveStatus `json:"exec_status,omitempty" enum:"created,running,finished,failed,cancelled"`
	CasesDone  *int             `json:"cases_done,omitempty"`
	CasesTotal *int             `json:"cases_total,omitempty"`
}

// NewLiveRun opens one, or finds it again.
type NewLiveRun struct {
	Snapshot Snapshot `json:"snapshot"`
	Runtime  Runtime  `json:"runtime"`
}

// LiveRun answers NewLiveRun.
type LiveRun struct {
	Run struct {
		ID      string `json:"id"`
		Channel string `json:"channel"`
		Ack
	} `json:"run"`
	URL string `json:"view_url"`
}

// Events are some of a live run's.
type Events struct {
	Events []model.Event `json:"events" maxItems:"100"`
}

// Ack says which events a server has.
type Ack struct {
	Generation int64 `json:"producer_generation"`
	Seq        int64 `json:"ack_seq" doc:"The highest client_seq with no gap below it"`
}

// Checkpoint begins a new generation, for a client that cannot go on from what was acknowledged.
type Checkpoint struct {
	ID       string   `json:"checkpoint_id"`
	Expected int64    `json:"expected_producer_generation"`
	Snapshot Snapshot `json:"snapshot"`
}

// CheckpointReceipt answers a Checkpoint.
type CheckpointReceipt struct {
	Ack
	AlreadyApplied bool `json:"already_applied"`
}

// ContextReceipt answers a part of a run's description.
type ContextReceipt struct {
	OK       bool `json:"ok"`
	Accepted struct {
		Groups []string `json:"groups"`
	} `json:"accepted"`
	Ignored []string        `json:"ignored"`
	Context json.RawMessage `json:"context" doc:"All that has been said"`
	Run     struct {
		ID string `json:"id"`
	} `json:"run"`
}

// Publication answers a request to publish a run.
type Publication struct {
	Published bool    `json:"published"`
	Ranked    bool    `json:"ranked"`
	Reason    *string `json:"reason" doc:"Why it does not rank, or not yet"`
	URL       string  `json:"view_url"`
}

// Claim answers a request for the next case.
type Claim struct {
	Case   *ClaimedCase `json:"case" required:"false" doc:"Null when there is none to hand out"`
	Reason string       `json:"reason,omitempty" enum:"NO_CASES_LEFT"`
}

// ClaimedCase is one that an agent is to answer.
type ClaimedCase struct {
	Ordinal    int       `json:"ordinal"`
	Key        string    `json:"key" doc:"The case's id"`
	Input      Input     `json:"input"`
	Generation int       `json:"lease_generation"`
	Expires    time.Time `json:"lease_expires_at"`
}

// Input is a case's input files, by their names.
type Input struct {
	Texts  map[string]string `json:"files"`
	Others map[string][]byte `json:"files_base64,omitempty" doc:"Those that are not text"`
}

// LeasedAnswer is the answer to a ClaimedCase.
type LeasedAnswer struct {
	AnswerBody
	Generation int `json:"lease_generation"`
}
