package bosh

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	stateQueued     = "queued"
	stateProcessing = "processing"
	stateCancelling = "cancelling"
	stateDone       = "done"
	stateError      = "error"
	stateCancelled  = "cancelled"
	stateTimeout    = "timeout"

	retainedPerType = 2000
)

type taskType string

const (
	updateRelease    taskType = "update_release"
	deleteRelease    taskType = "delete_release"
	updateStemcell   taskType = "update_stemcell"
	deleteStemcell   taskType = "delete_stemcell"
	updateDeployment taskType = "update_deployment"
	deleteDeployment taskType = "delete_deployment"
	vmState          taskType = "vms"
)

// Task is a snapshot of a task.
type Task struct {
	ID                                                      int
	State, Description, User, Deployment, ContextID, Result string
}

type task struct {
	Task
	Type  taskType
	Teams []string
	// Timestamp is that of the latest of queueing, start and end.
	Timestamp, Started time.Time
	Events, Output     string
	Input              input
}

// input is what a task works on. Each type has its own fields.
type input struct {
	URL, Checksum    string   `json:",omitempty"`
	Name, Version    string   `json:",omitempty"`
	Manifest         string   `json:",omitempty"`
	CloudConfigs     []Config `json:",omitempty"`
	DryRun, Recreate bool     `json:",omitempty"`
}

func (t *task) active() bool {
	return t.State == stateQueued || t.State == stateProcessing || t.State == stateCancelling
}

// enqueue accepts a task, whatever else is queued.
func (s *Server) enqueue(c *call, t *task) (reply, error) {
	s.state.LastTask++
	t.ID, t.State, t.User, t.Timestamp = s.state.LastTask, stateQueued, c.token.ClientID, time.Now()
	s.state.Tasks = append(s.state.Tasks, t)
	s.state.dropOldTasks(t.Type)
	return reply{status: http.StatusFound}.with("Location", fmt.Sprintf("https://%s/tasks/%d", c.Host, t.ID)), nil
}

func (s *state) dropOldTasks(kind taskType) {
	kept := 0
	for i, t := range slices.Backward(s.Tasks) {
		if t.Type != kind || t.active() {
			continue
		}
		if kept++; kept > retainedPerType {
			s.Tasks = slices.Delete(s.Tasks, i, i+1)
		}
	}
}

type taskBody struct {
	ID          int     `json:"id"`
	State       string  `json:"state"`
	Description string  `json:"description"`
	Timestamp   *int64  `json:"timestamp"`
	StartedAt   *int64  `json:"started_at"`
	Result      *string `json:"result"`
	User        string  `json:"user"`
	Deployment  *string `json:"deployment"`
	ContextID   string  `json:"context_id"`
}

func (t *task) body() taskBody {
	body := taskBody{
		ID: t.ID, State: t.State, Description: t.Description, Result: orNull(t.Result),
		User: t.User, Deployment: orNull(t.Deployment), ContextID: t.ContextID,
	}
	// So a queued task shows no time at all.
	if t.State != stateQueued && t.State != stateProcessing {
		body.Timestamp = new(t.Timestamp.Unix())
	}
	if !t.Started.IsZero() {
		body.StartedAt = new(t.Started.Unix())
	}
	return body
}

func (s *Server) listTasks(c *call) (reply, error) {
	query := c.URL.Query()
	seesAll := c.token.hasAny(s.state.readers()...)
	tasks := slices.DeleteFunc(slices.Clone(s.state.Tasks), func(t *task) bool {
		return !seesAll && !c.token.hasAny(s.state.admins(t.Teams...)...) ||
			query.Get("state") != "" && !slices.Contains(strings.Split(query.Get("state"), ","), t.State) ||
			query.Has("deployment") && (t.Deployment == "" || t.Deployment != query.Get("deployment")) ||
			query.Has("context_id") && t.ContextID != query.Get("context_id") ||
			cmp.Or(query.Get("verbose"), "1") == "1" && t.Type == vmState
	})
	slices.SortFunc(tasks, func(a, b *task) int { return cmp.Or(b.Timestamp.Compare(a.Timestamp), b.ID-a.ID) })
	if query.Has("limit") {
		limit, _ := strconv.Atoi(query.Get("limit"))
		tasks = tasks[:min(len(tasks), max(limit, 1))]
	}
	bodies := []taskBody{}
	for _, t := range tasks {
		bodies = append(bodies, t.body())
	}
	return jsonReply(http.StatusOK, bodies), nil
}

func (s *Server) onTask(handle func(*call, *task) (reply, error)) handler {
	return func(c *call) (reply, error) {
		id, _ := strconv.Atoi(c.PathValue("id"))
		i, found := slices.BinarySearchFunc(s.state.Tasks, id, func(t *task, id int) int { return cmp.Compare(t.ID, id) })
		if !found {
			return reply{}, fail(codeTaskNotFound, "Task %s not found", c.PathValue("id"))
		}
		return handle(c, s.state.Tasks[i])
	}
}

func (s *Server) getTask(c *call, t *task) (reply, error) {
	if scopes := s.state.readers(t.Teams...); !c.token.hasAny(scopes...) {
		return reply{}, fail(codeMissingScope, "One of the following scopes is required to access this task: %s", strings.Join(scopes, ", "))
	}
	return jsonReply(http.StatusOK, t.body()), nil
}

func (s *Server) cancelTask(_ *call, t *task) (reply, error) {
	if t.State != stateQueued && t.State != stateProcessing {
		return textReply(http.StatusBadRequest, fmt.Sprintf("Cannot cancel task %d: invalid state (%s)", t.ID, t.State)), nil
	}
	t.State = stateCancelling
	return reply{status: http.StatusNoContent}, nil
}
