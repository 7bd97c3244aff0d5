package release

import (
	"errors"
	"fmt"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// Cause says why an operation failed, in the form of a condition's reason.
type Cause string

// The causes of a failure.
const (
	RenderFailed   Cause = "RenderFailed"
	MissingKind    Cause = "MissingKind"
	RecordTooLarge Cause = "RecordTooLarge"
	Conflict       Cause = install.ReasonConflict
	HookFailed     Cause = "HookFailed"
	ApplyFailed    Cause = "ApplyFailed"
	TestFailed     Cause = "TestFailed"
	OwnerActive    Cause = install.ReasonOwnerActive
	// StorageVersionChanged means that the rolled back controller might not read what the newer CRD has stored.
	StorageVersionChanged Cause = install.ReasonStorageVersionChanged
	// Interrupted means that the shoot, or a webhook in it, failed to answer.
	Interrupted Cause = "Interrupted"
)

// Error is a failure with its cause.
type Error struct {
	Cause Cause
	Err   error

	wrote bool
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

func failure(cause Cause, format string, args ...any) error {
	return &Error{Cause: cause, Err: fmt.Errorf(format, args...)}
}

// CauseOf returns the cause of any error from this package.
func CauseOf(err error) Cause {
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Cause
	}
	return Interrupted
}

// Wrote reports whether a failed operation had begun to change the shoot.
func Wrote(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.wrote
}
