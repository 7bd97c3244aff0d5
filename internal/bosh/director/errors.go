package director

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// What a request can meet. Test for them with errors.Is.
var (
	ErrNoAnswer = errors.New("does not answer")
	ErrNotFound = errors.New("not found")
	// ErrCredentials is UAA's refusal of a client's id or secret.
	ErrCredentials = errors.New("UAA refuses the client's id or secret")
	// ErrScope means that the token is good, and does not allow the request.
	ErrScope = errors.New("a scope is missing")
	// ErrConflict means that somebody else has written first.
	ErrConflict = errors.New("conflict")
	// ErrInvalid means that the same request would be refused again.
	ErrInvalid = errors.New("invalid")
	// ErrUncertain means that a task may have been made, although its request failed.
	ErrUncertain = errors.New("it is not known whether the Director has made the task")

	errToken = errors.New("the token is refused")
)

// The Director's codes that the hub acts on.
const (
	codeGeneric               = 100
	codeReleaseNotFound       = 30005
	codeReleaseVersionMissing = 30006
	codeReleaseCommit         = 30014
	codeReleaseChecksum       = 30015
	codeStemcellNotFound      = 50003
	codeStemcellChecksum      = 50007
	codeScope                 = 600000
)

// Refusal is an answer with an error's status.
type Refusal struct {
	Server       string
	Status, Code int
	// Description is empty unless the answer was the Director's or UAA's own JSON.
	Description string
}

func newRefusal(server string, status int, body []byte) *Refusal {
	var parsed struct {
		Code           int    `json:"code"`
		Description    string `json:"description"`
		UAADescription string `json:"error_description"`
	}
	_ = json.Unmarshal(body, &parsed) // Not every refusal is JSON.
	return &Refusal{Server: server, Status: status, Code: parsed.Code, Description: cmp.Or(parsed.Description, parsed.UAADescription)}
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s answers %d: %s", r.Server, r.Status, cmp.Or(r.Description, http.StatusText(r.Status)))
}

// Unwrap classifies the refusal. The Director answers 401 both to a bad token and to a missing scope.
func (r *Refusal) Unwrap() error {
	switch {
	case r.Code == codeScope, r.Status == http.StatusForbidden:
		return ErrScope
	case r.Status == http.StatusUnauthorized:
		return errToken
	case r.Status == http.StatusNotFound && (r.Code != 0 || r.Server == uaaName):
		// A 404 without a code may be a proxy's, and says nothing about what the Director has.
		return ErrNotFound
	case r.Status == http.StatusConflict, r.Status == http.StatusPreconditionFailed:
		return ErrConflict
	case r.Status == http.StatusBadRequest:
		return ErrInvalid
	}
	return nil
}

func ignoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
