package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

const maxFilterLength = 2048

// filter is the query of the first page. Labels choose the part of the fleet that it judges; the rest only hides rows.
type filter struct {
	Labels, Name string
	Unwell       bool
	Page         int
}

func parseFilter(query url.Values) filter {
	page, _ := strconv.Atoi(query.Get("page")) // Anything else is the first.
	return filter{
		Labels: strings.TrimSpace(query.Get("labels")), Name: strings.TrimSpace(query.Get("name")),
		Unwell: query.Get("only") == "unwell", Page: max(page, 1),
	}
}

func (f filter) selector() (labels.Selector, error) {
	if len(f.Labels) > maxFilterLength {
		return nil, fmt.Errorf("it is longer than %d characters", maxFilterLength)
	}
	return labels.Parse(f.Labels)
}

func (f filter) shows(r row) bool {
	return strings.Contains(r.Shoot, strings.ToLower(f.Name)) && (!f.Unwell || r.worst != toneWell)
}

// IsSet is false while every shoot is shown.
func (f filter) IsSet() bool { return f.Labels != "" || f.Name != "" || f.Unwell }

// WithLabel is the URL that also asks for a label, given as key=value.
func (f filter) WithLabel(label string) string {
	if f.Labels != "" && !slices.Contains(strings.Split(f.Labels, ","), label) {
		f.Labels += "," + label
	}
	f.Labels = cmp.Or(f.Labels, label)
	return f.AtPage(1)
}

// OnlyUnwell is the URL that hides the shoots where all is well.
func (f filter) OnlyUnwell() string {
	f.Unwell = true
	return f.AtPage(1)
}

// AtPage is the URL of a page of the matrix.
func (f filter) AtPage(page int) string {
	query := url.Values{}
	set := func(isSet bool, key, value string) {
		if isSet {
			query.Set(key, value)
		}
	}
	set(f.Labels != "", "labels", f.Labels)
	set(f.Name != "", "name", f.Name)
	set(f.Unwell, "only", "unwell")
	set(page > 1, "page", strconv.Itoa(page))
	return (&url.URL{Path: "/", RawQuery: query.Encode()}).String()
}
