package bosh

import (
	"errors"
	"time"
)

type stepEvent struct {
	Time     int64             `json:"time"`
	Stage    string            `json:"stage"`
	Tags     []string          `json:"tags"`
	Total    int               `json:"total"`
	Task     string            `json:"task"`
	Index    int               `json:"index"`
	State    string            `json:"state"`
	Progress int               `json:"progress"`
	Data     map[string]string `json:"data,omitempty"`
}

type errorEvent struct {
	Time  int64    `json:"time"`
	Error *failure `json:"error"`
}

// step is a unit of work that shows in a task's events.
type step struct {
	name string
	// do may be nil.
	do func() error
}

// stage runs steps in order, until one fails.
func (r *run) stage(name string, steps ...step) error { return r.taggedStage(name, nil, steps) }

// singleStep runs a stage that is its own only step.
func (r *run) singleStep(name string, do func() error) error { return r.stage(name, step{name, do}) }

func (r *run) taggedStage(name string, tags []string, steps []step) error {
	for i, step := range steps {
		event := stepEvent{Stage: name, Tags: orEmpty(tags), Total: len(steps), Task: step.name, Index: i + 1}
		r.emit(event, "started", 0)
		err := r.pause()
		if err == nil && step.do != nil {
			err = step.do()
		}
		switch {
		case err == nil:
			r.emit(event, "finished", 100)
			continue
		case !errors.Is(err, errWorkerDied):
			event.Data = map[string]string{"error": err.Error()}
			r.emit(event, "failed", 100)
		}
		return err
	}
	return nil
}

func (r *run) emit(event stepEvent, state string, progress int) {
	event.Time, event.State, event.Progress = time.Now().Unix(), state, progress
	r.Events += string(encode(event)) + "\n"
}
