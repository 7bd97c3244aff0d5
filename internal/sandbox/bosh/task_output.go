package bosh

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
)

var byteRange = regexp.MustCompile(`^bytes=(\d*)-(\d*)$`)

func (s *Server) getOutput(c *call, t *task) (reply, error) {
	kind := cmp.Or(c.URL.Query().Get("type"), "debug")
	scopes := s.state.readers(t.Teams...)
	switch kind {
	case "event", "result", "none":
	case "debug", "cpi":
		scopes = s.state.admins(t.Teams...)
	default:
		return reply{}, fail(codeMissingScope, "Unknown type %s", kind)
	}
	if err := c.token.require(scopes); err != nil {
		return reply{}, err
	}
	output, exists := map[string]string{
		"event":  t.Events,
		"result": t.Output,
		"debug":  fmt.Sprintf("Director Version: %s\nEnqueuing task: %d\n", directorVersion, t.ID),
	}[kind]
	if !exists {
		return reply{status: http.StatusNoContent}, nil
	}
	return rangeReply(output, c.Header.Get("Range")), nil
}

// rangeReply ignores a header that is malformed or has several ranges.
func rangeReply(output, header string) reply {
	match := byteRange.FindStringSubmatch(header)
	if match == nil || match[1]+match[2] == "" {
		return textReply(http.StatusOK, output)
	}
	size := len(output)
	first, _ := strconv.Atoi(match[1])
	last, _ := strconv.Atoi(match[2])
	switch {
	case match[1] == "":
		first, last = max(size-last, 0), size
	case match[2] == "":
		last = size
	case last < first:
		return textReply(http.StatusOK, output)
	}
	if last = min(last, size-1); first > last {
		return textReply(http.StatusRequestedRangeNotSatisfiable, "Byte range unsatisfiable").with("Content-Range", fmt.Sprintf("bytes */%d", size))
	}
	return textReply(http.StatusPartialContent, output[first:last+1]).with("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, size))
}
