package capiyaml

import (
	"fmt"
	"slices"
	"strings"
)

// Reason is a kind of Problem.
type Reason string

// The reasons of a Problem.
const (
	// ReasonUnreadable is a source that is not YAML, or is past a limit.
	ReasonUnreadable Reason = "Unreadable"
	// ReasonMissingVariable is a variable with neither a value nor a default.
	ReasonMissingVariable Reason = "MissingVariable"
	// ReasonInvalid is a field that is missing, or that an API server would refuse.
	ReasonInvalid Reason = "Invalid"
	// ReasonWrongType is a value of the wrong type, or a reference to the wrong kind.
	ReasonWrongType Reason = "WrongType"
	// ReasonDanglingReference is a reference to something that no source has.
	ReasonDanglingReference Reason = "DanglingReference"
	// ReasonConflictingDuplicate is a second object of one name that differs from the first, which is the one used.
	ReasonConflictingDuplicate Reason = "ConflictingDuplicate"
)

// Position is a place in a source as it was written, before its variables were replaced.
type Position struct {
	File string `json:"file"`
	// Line counts from 1, and is 0 for the whole source.
	Line int `json:"line"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is one fault. It quotes names and kinds, and no other value.
type Problem struct {
	Position
	// Object is the kind and name, and Field a path such as spec.infrastructureRef. Either may be empty.
	Object  string `json:"object,omitempty"`
	Field   string `json:"field,omitempty"`
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

func (p Problem) Error() string {
	parts := []string{p.Position.String(), p.Object, p.Field, p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// String is Error, and not the position's.
func (p Problem) String() string { return p.Error() }

// Problems is an error with one line for each fault.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, problem := range ps {
		lines[i] = problem.Error()
	}
	return strings.Join(lines, "\n")
}

func (ps Problems) orNil() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// collect takes an error apart, however a builder has joined or wrapped it. What holds no Problem is returned.
func (ps *Problems) collect(err error) (others []error) {
	switch err := err.(type) { //nolint:errorlint // This is the walk that errors.As does, without stopping at the first.
	case nil:
	case Problems:
		*ps = append(*ps, err...)
	case Problem:
		*ps = append(*ps, err)
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			others = append(others, ps.collect(part)...)
		}
	case interface {
		error
		Unwrap() error
	}:
		found := len(*ps)
		if others = ps.collect(err.Unwrap()); len(*ps) == found {
			return []error{err}
		}
	default:
		return []error{err}
	}
	return others
}
