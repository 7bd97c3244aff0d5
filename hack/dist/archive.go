package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

type file struct {
	name       string
	data       []byte
	executable bool
}

func sortedByName(files []file) []file {
	return slices.SortedFunc(slices.Values(files), func(a, b file) int { return strings.Compare(a.name, b.name) })
}

// pack returns a gzipped tar with the files under one folder. It depends on nothing but its arguments.
func pack(top string, files []file, modified time.Time) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	for _, f := range sortedByName(files) {
		header := &tar.Header{Name: path.Join(top, f.name), Mode: 0o644, Size: int64(len(f.data)), ModTime: modified}
		if f.executable {
			header.Mode = 0o755
		}
		if err := entries.WriteHeader(header); err != nil {
			return nil, fmt.Errorf("pack %s: %w", header.Name, err)
		}
		if _, err := entries.Write(f.data); err != nil {
			return nil, fmt.Errorf("pack %s: %w", header.Name, err)
		}
	}
	err := errors.Join(entries.Close(), zipped.Close())
	return packed.Bytes(), err
}
