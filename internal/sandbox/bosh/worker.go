package bosh

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	workerCount = 3
	maxResult   = 128
)

var (
	errWorkerDied = errors.New("the worker died")
	lastWord      = regexp.MustCompile(`(?m)\s+?(\S+)?$`)
)

// run is a task in a worker's hands.
type run struct {
	*task
	server *Server
	state  *state
	// doom is the injected error that ends the first step.
	doom error
}

func (s *Server) work() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		next := -1
		s.await(func() bool {
			next = slices.IndexFunc(s.state.Tasks, func(t *task) bool { return t.active() && t.Started.IsZero() })
			return next >= 0 && s.faults.holds[queueHold] == 0
		})
		if s.closed {
			return
		}
		r := &run{task: s.state.Tasks[next], server: s, state: s.state}
		if r.State == stateCancelling {
			r.State = stateCancelled
		} else {
			r.start()
			r.finish(r.perform())
		}
		s.commit()
	}
}

func (r *run) start() {
	now := time.Now()
	r.State, r.Started, r.Timestamp = stateProcessing, now, now
	r.doom = r.server.faults.takeDoom(r.Description)
	r.server.commit()
}

func (r *run) perform() (result string, err error) {
	switch r.Type {
	case updateRelease:
		return r.uploadRelease()
	case deleteRelease:
		return r.deleteRelease()
	case updateStemcell:
		return r.uploadStemcell()
	case deleteStemcell:
		return r.deleteStemcell()
	case updateDeployment:
		return r.withDeploymentLock(r.deploy)
	case deleteDeployment:
		return r.withDeploymentLock(r.deleteDeployment)
	default:
		return r.reportInstances()
	}
}

func (r *run) finish(result string, err error) {
	r.Input = input{}
	if errors.Is(err, errWorkerDied) {
		r.State = stateTimeout
		return
	}
	r.State, r.Timestamp = stateDone, time.Now()
	if err != nil {
		cause := asFailure(err)
		r.Events += string(encode(errorEvent{Time: time.Now().Unix(), Error: cause})) + "\n"
		r.State, result = stateError, cause.Message
		if cause.Code == codeTaskCancelled {
			r.State, result = stateCancelled, "task cancelled"
		}
	}
	r.Result = truncate(result)
}

// pause is the time that a step takes, and the only moment at which a task can be interrupted.
func (r *run) pause() error {
	s := r.server
	cancelled := func() bool { return r.State == stateCancelling }
	s.awaitAtMost(s.options.Step, cancelled)
	s.await(func() bool { return s.faults.holds[taskHold] == 0 || cancelled() })
	switch {
	case s.closed:
		return errWorkerDied
	case cancelled():
		return fail(codeTaskCancelled, "Task %d cancelled", r.ID)
	}
	return r.doom
}

// truncate cuts a long result as the Director does, which drops the last word of every line.
func truncate(result string) string {
	runes := []rune(strings.TrimSpace(result))
	if len(runes) <= maxResult {
		return string(runes)
	}
	return lastWord.ReplaceAllString(string(runes[:maxResult+1]), "") + "..."
}
