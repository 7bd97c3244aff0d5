package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
)

// rememberedIDs is enough for every pass that can be tried again at one time.
const rememberedIDs = 8192

// ErrUnwritten means that a record is not on the stream.
var ErrUnwritten = errors.New("the audit log cannot be written")

// Stream writes records as lines of JSON. It is safe for concurrent use.
type Stream struct {
	mu      sync.Mutex
	out     io.Writer
	written *lru.Cache
	// torn means that a failed write has left part of a line.
	torn bool
}

// NewStream returns a stream that writes to out, or nowhere if that is nil.
func NewStream(out io.Writer) *Stream {
	if out == nil {
		out = io.Discard
	}
	return &Stream{out: out, written: lru.New(rememberedIDs)}
}

// OpenFile opens a file for a stream. A write returns once it is on the disk, since the hub then never repeats it.
func OpenFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND|os.O_SYNC, 0o600)
	if err != nil || !endsInMidLine(path) {
		return file, err
	}
	// The next record must not be joined to one that a full disk has cut short.
	if _, err := file.WriteString("\n"); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// endsInMidLine is false for what cannot be read back, such as a pipe.
func endsInMidLine(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}

// Write returns once a record is out. The caller then notes that in the API. If the note fails
// and the caller comes again, nothing is written twice; only a process that ends in between repeats a record.
func (s *Stream) Write(record Record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, repeated := s.written.Get(record.ID); repeated {
		return nil
	}
	record.Schema, record.Time = Schema, metav1.NowMicro()
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if s.torn {
		line = append([]byte{'\n'}, line...)
	}
	n, err := s.out.Write(append(line, '\n'))
	if err != nil {
		s.torn = s.torn || n > 0
		return fmt.Errorf("%w: %w", ErrUnwritten, err)
	}
	s.torn = false
	s.written.Add(record.ID, nil)
	return nil
}
