package manifests

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/trellis-hub/trellis/internal/charts"
)

const (
	chartName = "manifests"
	// placeholdersFile is not values.yaml, whose texts Helm would try to merge with a shoot's maps.
	placeholdersFile = "placeholders.json"

	// maxObjectBytes is the most that an API server takes in one request.
	maxObjectBytes = 3 << 20
	// maxTemplateBytes leaves room for the archive's headers within charts.MaxPackedBytes.
	maxTemplateBytes = 7 << 20
)

// Chart is a set of objects as a chart. The same objects give the same archive, in every version of Trellis.
type Chart struct {
	Archive *charts.Archive
	Values
}

// chart wraps the objects. An error that is about no single object starts with name.
func (s *set) chart(name string) (*Chart, error) {
	if len(s.objects) == 0 {
		return nil, fmt.Errorf("%s: there is no object in it", name)
	}
	t := &templater{placeholders: placeholders{}}
	var templates []file
	size, content := 0, sha256.New()
	for i, o := range s.sorted() {
		data, err := t.template(o)
		if err != nil {
			return nil, err
		}
		if len(data) > maxObjectBytes {
			return nil, o.fault(nil, "larger than the %d MiB that an API server takes", maxObjectBytes>>20)
		}
		if size += len(data); size > maxTemplateBytes {
			return nil, fmt.Errorf("%s: as JSON, the objects are larger than the limit of %d MiB: split them into several installs", name, maxTemplateBytes>>20)
		}
		content.Write(data)
		templates = append(templates, file{fmt.Sprintf("templates/%04d-%s.yaml", i+1, strings.ToLower(o.kind)), data})
	}
	if size := recordSize(templates); size > corev1.MaxSecretSize {
		return nil, fmt.Errorf("%s: Helm's record of these objects would take %d KiB, and a Secret holds 1 MiB: split them into several installs", name, size>>10)
	}

	read, err := json.Marshal(t.placeholders)
	if err != nil {
		return nil, err
	}
	// The version tells one content from another in status and in helm history.
	metadata := fmt.Appendf(nil, "apiVersion: v2\nname: %s\nversion: 0.0.0+%.4x\n", chartName, content.Sum(nil))
	data, err := pack(append([]file{{"Chart.yaml", metadata}, {placeholdersFile, read}}, templates...))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	archive, err := charts.Open(name, data)
	if err != nil {
		return nil, err
	}
	return &Chart{Archive: archive, Values: Values{raw: read, uses: t.uses}}, nil
}

// recordSize estimates, from below, the record that holds the objects twice: in the chart as base64, and rendered.
func recordSize(templates []file) int {
	var record bytes.Buffer
	zipped := gzip.NewWriter(&record)
	// A buffer takes every write.
	for _, template := range templates {
		_, _ = zipped.Write(base64.StdEncoding.AppendEncode(nil, template.data))
	}
	for _, template := range templates {
		_, _ = zipped.Write(template.data)
	}
	_ = zipped.Close()
	return base64.StdEncoding.EncodedLen(record.Len())
}

// ValuesOf returns the Values of a Chart that was stored.
func ValuesOf(stored *charts.Loaded) (Values, error) {
	chart := stored.Chart()
	for _, f := range chart.Files {
		if f.Name == placeholdersFile && chart.Name() == chartName {
			return Values{raw: f.Data}, nil
		}
	}
	return Values{}, errors.New("this is the chart " + chart.Name() + ", and not manifests: put its digest into spec.helm.chart")
}
