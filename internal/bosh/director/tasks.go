package director

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The states of a task that the hub tells apart.
const (
	TaskQueued  = "queued"
	TaskDone    = "done"
	TaskTimeout = "timeout"
)

const eventTailBytes = 64 << 10

var activeStates = []string{TaskQueued, "processing", "cancelling"}

// Task is a Director's.
type Task struct {
	ID          int64  `json:"id"`
	State       string `json:"state"`
	Description string `json:"description"`
	Result      string `json:"result"`
	User        string `json:"user"`
	Deployment  string `json:"deployment"`
	ContextID   string `json:"context_id"`
}

// Active reports whether the task has yet to end.
func (t Task) Active() bool { return slices.Contains(activeStates, t.State) }

// QueuedFor is zero unless the task is queued. A Director tells no time for such a task, so the caller says when it was posted.
func (t Task) QueuedFor(posted time.Time) time.Duration {
	if t.State != TaskQueued {
		return 0
	}
	return time.Since(posted)
}

// post starts a task. Its error is ErrUncertain unless it is sure that none was made.
func (c *Client) post(ctx context.Context, r request) (int64, error) {
	answer, err := c.call(ctx, c.director, r)
	if err != nil && hadNoEffect(err) {
		return 0, err
	}
	var id int64
	if err == nil {
		// The host in Location is the Director's idea of itself, so only the path counts.
		id, err = strconv.ParseInt(path.Base(answer.header.Get("Location")), 10, 64)
	}
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrUncertain, err)
	}
	return id, nil
}

func hadNoEffect(err error) bool {
	refusal, refused := errors.AsType[*Refusal](err)
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return errors.Is(err, errNoToken) || untrusted || isNetwork && network.Op == "dial" || refused && refusal.Status < http.StatusInternalServerError
}

// Task reads one, which is also what makes the Director notice that it has timed out.
func (c *Client) Task(ctx context.Context, id int64) (Task, error) {
	return decode[Task](c.call(ctx, c.director, get(fmt.Sprint("/tasks/", id))))
}

// TasksByContext lists those that were posted with a context id.
func (c *Client) TasksByContext(ctx context.Context, contextID string) ([]Task, error) {
	return c.tasks(ctx, url.Values{"context_id": {contextID}})
}

// ActiveTasks lists those of a deployment that have yet to end, whoever has posted them.
func (c *Client) ActiveTasks(ctx context.Context, deployment string) ([]Task, error) {
	tasks, err := c.tasks(ctx, url.Values{"deployment": {deployment}, "state": {strings.Join(activeStates, ",")}})
	return tasks, ignoreNotFound(err)
}

// RecentTasks lists those that have changed last.
func (c *Client) RecentTasks(ctx context.Context, limit int) ([]Task, error) {
	return c.tasks(ctx, url.Values{"limit": {strconv.Itoa(limit)}})
}

func (c *Client) tasks(ctx context.Context, query url.Values) ([]Task, error) {
	return decode[[]Task](c.call(ctx, c.director, get("/tasks?"+query.Encode())))
}

// Progress is what the end of a task's events says.
type Progress struct {
	Stage   string
	Failure Failure
}

// Failure is the error with which a task has ended.
type Failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// IsLock reports whether the task gave up waiting for a lock. That has no code of its own.
func (f Failure) IsLock() bool { return f.Code == codeGeneric && strings.Contains(f.Message, "lock:") }

// IsMissingArchive reports whether a release or stemcell was not there.
func (f Failure) IsMissingArchive() bool {
	return f.Code == codeReleaseNotFound || f.Code == codeReleaseVersionMissing || f.Code == codeStemcellNotFound
}

// IsWrongContent reports whether an archive is not what its checksum, or an earlier upload, says.
func (f Failure) IsWrongContent() bool {
	return f.Code == codeReleaseChecksum || f.Code == codeStemcellChecksum || f.Code == codeReleaseCommit
}

// Progress reads the end of a task's events. For a task that has failed, there is always a message.
func (c *Client) Progress(ctx context.Context, task Task) (Progress, error) {
	r := get(fmt.Sprint("/tasks/", task.ID, "/output?type=event"))
	r.header = http.Header{"Range": {fmt.Sprint("bytes=-", eventTailBytes)}}
	answer, err := c.call(ctx, c.director, r)
	if refusal, refused := errors.AsType[*Refusal](err); refused && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		err = nil
	}
	progress := readEvents(answer.body)
	if !task.Active() && task.State != TaskDone && progress.Failure.Message == "" {
		progress.Failure.Message = strings.TrimSuffix("its state is "+task.State+": "+task.Result, ": ")
	}
	return progress, ignoreNotFound(err)
}

func readEvents(lines []byte) (progress Progress) {
	for line := range bytes.Lines(lines) {
		var event struct {
			Stage, Task  string
			Index, Total int
			Error        *Failure
		}
		switch err := json.Unmarshal(line, &event); {
		case err != nil: // The first and the last line may be cut.
		case event.Error != nil:
			// kubectl shows only a message's first line, and the Director puts the cause on later ones.
			progress.Failure = Failure{event.Error.Code, strings.Join(strings.Fields(event.Error.Message), " ")}
		case event.Stage != "" && event.Total > 0:
			progress.Stage = fmt.Sprintf("%s (%d/%d)", event.Stage, event.Index, event.Total)
		case event.Stage != "":
			progress.Stage = event.Stage
		}
	}
	return progress
}
