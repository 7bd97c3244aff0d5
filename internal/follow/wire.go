package follow

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	maxEventBytes = 16 << 20
	readAhead     = 512
)

var protobufPrefix = []byte("k8s\x00")

// message is a kind that has a protobuf form.
type message interface{ Unmarshal(data []byte) error }

func accepted(object runtime.Object, suffix string) string {
	switch object.(type) {
	case *metav1.PartialObjectMetadata:
		as := ";as=PartialObjectMetadata" + suffix + ";g=meta.k8s.io;v=v1"
		return runtime.ContentTypeProtobuf + as + "," + runtime.ContentTypeJSON + as + "," + runtime.ContentTypeJSON
	case message:
		return runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	}
	return runtime.ContentTypeJSON
}

// codec is the form that the server has chosen.
type codec struct{ protobuf bool }

func codecOf(response *http.Response) codec {
	return codec{protobuf: strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf)}
}

func (c codec) decodeAll(body io.Reader, into runtime.Object) error {
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return c.decode(data, into)
}

func (c codec) decode(data []byte, into runtime.Object) error {
	if !c.protobuf {
		return json.Unmarshal(data, into)
	}
	var envelope runtime.Unknown
	data, prefixed := bytes.CutPrefix(data, protobufPrefix)
	typed, isMessage := into.(message)
	if !prefixed || !isMessage || envelope.Unmarshal(data) != nil {
		return errors.New("the answer is not the protobuf that it claims to be")
	}
	return typed.Unmarshal(envelope.Raw)
}

type eventStream struct {
	codec
	body   io.Closer
	reader *bufio.Reader
}

func newEventStream(response *http.Response) *eventStream {
	return &eventStream{codec: codecOf(response), body: response.Body, reader: bufio.NewReaderSize(response.Body, readAhead)}
}

func (s *eventStream) close() { _ = s.body.Close() }

// await returns once an event has begun.
func (s *eventStream) await() error {
	_, err := s.reader.Peek(1)
	return err
}

// next fails for an event that reports an error, such as an expired version.
func (s *eventStream) next(into runtime.Object) (watch.EventType, error) {
	var event metav1.WatchEvent
	frame, err := s.frame()
	switch {
	case err != nil:
	case s.protobuf:
		err = event.Unmarshal(frame)
	default:
		err = json.Unmarshal(frame, &event)
	}
	if err != nil {
		return "", err
	}
	if watch.EventType(event.Type) == watch.Error {
		return "", errors.New("the server has ended the watch with an error")
	}
	return watch.EventType(event.Type), s.decode(event.Object.Raw, into)
}

// frame reads one event: JSON ends with its line, and protobuf follows its length.
func (s *eventStream) frame() ([]byte, error) {
	if !s.protobuf {
		return s.reader.ReadBytes('\n')
	}
	var length uint32
	if err := binary.Read(s.reader, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > maxEventBytes {
		return nil, fmt.Errorf("an event has %d bytes", length)
	}
	frame := make([]byte, length)
	_, err := io.ReadFull(s.reader, frame)
	return frame, err
}
