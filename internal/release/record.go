package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/lru"
)

const (
	// A record grows a little as its hooks run and if it fails, and must still fit then.
	recordHeadroom  = 4 << 10
	maxDecodedBytes = 128 << 20
	cachedCharts    = 64
)

// recordCodec writes Helm's record, base64 of gzip of JSON, as two gzip members.
// The second holds the chart's files, which are the same for every shoot and
// are compressed once. Any gzip reader, Helm's too, reads the two as one.
type recordCodec struct {
	seed    maphash.Seed
	tails   *lru.Cache
	writers sync.Pool
}

func newRecordCodec() *recordCodec {
	return &recordCodec{seed: maphash.MakeSeed(), tails: lru.New(cachedCharts)}
}

// chartFiles are the fields of a chart that no action changes.
type chartFiles struct {
	Templates []*common.File `json:"templates"`
	Files     []*common.File `json:"files"`
	Schema    []byte         `json:"schema"`
}

// recordHead is a release without chartFiles, and with the chart last so that they can follow.
type recordHead struct {
	*releasev1.Release
	Chart struct {
		*chart.Chart
		Templates *struct{} `json:"templates,omitempty"`
		Files     *struct{} `json:"files,omitempty"`
		Schema    *struct{} `json:"schema,omitempty"`
	} `json:"chart"`
}

func (c *recordCodec) encode(release *releasev1.Release, headroom int) ([]byte, error) {
	if release.Chart == nil {
		return nil, errors.New("the release record has no chart")
	}
	head := recordHead{Release: release}
	head.Chart.Chart = release.Chart
	text, err := json.Marshal(head)
	if err != nil {
		return nil, err
	}
	text = bytes.TrimSuffix(text, []byte("}}"))
	tail, err := c.tail(chartFiles{Templates: release.Chart.Templates, Files: release.Chart.Files, Schema: release.Chart.Schema})
	if err != nil {
		return nil, err
	}

	packed := append(c.compressFast(text), tail...)
	if base64.StdEncoding.EncodedLen(len(packed))+headroom > corev1.MaxSecretSize {
		// What fits under stock Helm must fit here.
		if text, err = json.Marshal(release); err != nil {
			return nil, err
		}
		packed = compressBest(text)
	}
	if size := base64.StdEncoding.EncodedLen(len(packed)); size+headroom > corev1.MaxSecretSize {
		return nil, failure(RecordTooLarge, "the release record would be %d KiB, over Kubernetes' limit of 1 MiB for a Secret; leave files out with .helmignore, or split the chart", (size+headroom)>>10)
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

func (c *recordCodec) tail(files chartFiles) ([]byte, error) {
	var hash maphash.Hash
	hash.SetSeed(c.seed)
	for _, file := range slices.Concat(files.Templates, []*common.File{{Data: files.Schema}}, files.Files) {
		if file != nil {
			fmt.Fprintf(&hash, "%q %d %d:", file.Name, file.ModTime.UnixNano(), len(file.Data))
			_, _ = hash.Write(file.Data)
		}
	}
	if cached, found := c.tails.Get(hash.Sum64()); found {
		tail, _ := cached.([]byte)
		return tail, nil
	}
	text, err := json.Marshal(files)
	if err != nil {
		return nil, err
	}
	// {"templates":…} becomes ,"templates":…}} and so closes both the chart and the release.
	text[0] = ','
	tail := compressBest(append(text, '}'))
	c.tails.Add(hash.Sum64(), tail)
	return tail, nil
}

func (c *recordCodec) compressFast(text []byte) []byte {
	writer, pooled := c.writers.Get().(*gzip.Writer)
	if !pooled {
		writer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed)
	}
	defer c.writers.Put(writer)
	return compress(writer, text)
}

func compressBest(text []byte) []byte {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestCompression)
	return compress(writer, text)
}

// compress cannot fail, because it writes to memory.
func compress(writer *gzip.Writer, text []byte) []byte {
	var packed bytes.Buffer
	writer.Reset(&packed)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return packed.Bytes()
}

// unpackRecord fills the fields that a struct has.
func unpackRecord[T any](data []byte, into *T) error {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	if err != nil {
		return err
	}
	return json.NewDecoder(io.LimitReader(reader, maxDecodedBytes)).Decode(into)
}

func decodeRecord(data []byte) (*releasev1.Release, error) {
	release := &releasev1.Release{}
	if err := unpackRecord(data, release); err != nil {
		return nil, err
	}
	if release.Info == nil || release.Chart == nil || release.Chart.Metadata == nil {
		return nil, errors.New("it has no info or no chart")
	}
	return release, nil
}
