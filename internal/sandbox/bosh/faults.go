package bosh

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"
)

// faults do not survive a restart.
type faults struct {
	// holds counts the holders of each.
	holds          map[hold]int
	dooms          []doom
	failPostDeploy int
	failUnpacking  int
	interceptors   []*interceptor
	tokenLifetime  time.Duration
}

type hold struct{ kind, deployment string }

const lockKind = "lock"

var queueHold, taskHold = hold{kind: "queue"}, hold{kind: "tasks"}

func lockHold(deployment string) hold { return hold{lockKind, deployment} }

// doom is the end that awaits a task.
type doom struct {
	descriptionPrefix string
	err               error
}

func (f *faults) takeDoom(description string) error {
	for i, d := range f.dooms {
		if strings.HasPrefix(description, d.descriptionPrefix) {
			f.dooms = slices.Delete(f.dooms, i, i+1)
			return d.err
		}
	}
	return nil
}

func (s *Server) hold(what hold) (release func()) {
	s.change(func() { s.faults.holds[what]++ })
	return sync.OnceFunc(func() { s.change(func() { s.faults.holds[what]-- }) })
}

// HoldQueue keeps tasks queued.
func (s *Server) HoldQueue() (release func()) { return s.hold(queueHold) }

// HoldTasks keeps started tasks processing, in the middle of a stage. Each occupies one of the three workers.
func (s *Server) HoldTasks() (release func()) { return s.hold(taskHold) }

// HoldLock takes a deployment's lock without a visible task. The deployment need not exist.
func (s *Server) HoldLock(deployment string) (release func()) { return s.hold(lockHold(deployment)) }

// FailNextTask makes the next such task that starts fail in its first stage, before it changes anything.
func (s *Server) FailNextTask(descriptionPrefix string, code int, message string) {
	s.change(func() { s.faults.dooms = append(s.faults.dooms, doom{descriptionPrefix, &failure{code, message}}) })
}

// TimeOutNextTask makes the next such task that starts lose its worker in its first stage. It ends as timeout, without a result.
func (s *Server) TimeOutNextTask(descriptionPrefix string) {
	s.change(func() { s.faults.dooms = append(s.faults.dooms, doom{descriptionPrefix, errWorkerDied}) })
}

// FailNextPostDeploy makes the next deploy that saves its manifest end in error all the same.
func (s *Server) FailNextPostDeploy() { s.change(func() { s.faults.failPostDeploy++ }) }

// FailNextUnpacking makes the next release fail once it is listed, and before it has its jobs. Another upload mends it.
func (s *Server) FailNextUnpacking() { s.change(func() { s.faults.failUnpacking++ }) }

// ExpireTokens invalidates every token issued so far.
func (s *Server) ExpireTokens() { s.change(func() { s.state.TokenKey = rand.Text() }) }

// SetTokenLifetime caps the lifetime of new tokens, in whole seconds. Zero lifts the cap.
func (s *Server) SetTokenLifetime(limit time.Duration) {
	s.change(func() { s.faults.tokenLifetime = limit })
}
