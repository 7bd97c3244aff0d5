package charts

import (
	"errors"
	"fmt"
)

// ErrInvalid marks an error in the chart or the reference itself, which trying
// again cannot mend. Any other error may heal.
var ErrInvalid = errors.New("invalid chart")

// invalidError matches ErrInvalid without adding to the message.
type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{ErrInvalid, e.error} }

func invalidf(format string, args ...any) error {
	return invalidError{fmt.Errorf(format, args...)}
}

var (
	errPackedSize   = invalidf("the packed chart is larger than the limit of %d MiB", MaxPackedBytes>>20)
	errUnpackedSize = invalidf("the unpacked chart is larger than the limit of %d MiB", MaxUnpackedBytes>>20)
)
