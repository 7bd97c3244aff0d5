package metrics

import (
	"io"
)

// AuditLog counts the failures of an audit log. Nil stays nil.
func AuditLog(out io.Writer) io.Writer {
	if out == nil {
		return nil
	}
	return auditLog{out}
}

type auditLog struct{ out io.Writer }

func (a auditLog) Write(line []byte) (int, error) {
	written, err := a.out.Write(line)
	if err != nil {
		auditFailures.Inc()
	}
	return written, err
}
