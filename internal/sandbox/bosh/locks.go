package bosh

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	// lockWait stands for the Director's ten seconds.
	lockWait     = 100 * time.Millisecond
	lockLifetime = 240 * time.Second
)

// lockHolder returns nil if a deployment is not locked.
func (s *Server) lockHolder(deployment string) *task {
	if s.faults.holds[lockHold(deployment)] > 0 {
		return &task{Task: Task{Description: "scan and fix"}}
	}
	return s.locks[deployment]
}

func (r *run) withDeploymentLock(do func(*deployment) error) (result string, err error) {
	s := r.server
	s.awaitAtMost(lockWait, func() bool { return s.lockHolder(r.Deployment) == nil })
	if holder := s.lockHolder(r.Deployment); holder != nil {
		return "", fail(codeGeneric, "Failed to acquire lock for lock:deployment:%s uid: %s. Locking task id is %d, description: '%s'",
			r.Deployment, newUUID(), holder.ID, holder.Description)
	}
	s.locks[r.Deployment] = r.task
	defer delete(s.locks, r.Deployment)
	d, err := r.state.deployment(r.Deployment)
	if err != nil {
		return "", err
	}
	return "/deployments/" + d.Name, do(d)
}

type lockBody struct {
	Type     string   `json:"type"`
	Resource []string `json:"resource"`
	Timeout  string   `json:"timeout"`
	TaskID   string   `json:"task_id"`
}

func (s *Server) listLocks(*call) (reply, error) {
	names := sortedKeys(s.locks)
	for held := range s.faults.holds {
		if held.kind == lockKind {
			names = append(names, held.deployment)
		}
	}
	slices.Sort(names)
	expiry := fmt.Sprintf("%d.000000", time.Now().Add(lockLifetime).Unix())
	locks := []lockBody{}
	for _, name := range slices.Compact(names) {
		if holder := s.lockHolder(name); holder != nil {
			locks = append(locks, lockBody{Type: "deployment", Resource: []string{name}, Timeout: expiry, TaskID: strconv.Itoa(holder.ID)})
		}
	}
	return jsonReply(http.StatusOK, locks), nil
}
