package manifests

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"time"
)

type file struct {
	name string
	data []byte
}

// pack returns a chart archive whose bytes depend on the files alone.
func pack(files []file) ([]byte, error) {
	var packed bytes.Buffer
	entries := tar.NewWriter(&packed)
	for _, f := range files {
		header := &tar.Header{Format: tar.FormatUSTAR, Name: chartName + "/" + f.name, Mode: 0o644, Size: int64(len(f.data)), ModTime: time.Unix(0, 0)}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := entries.Close()
	return storedGzip(packed.Bytes()), err
}

// storedGzip frames data as gzip without compressing it: what compress/gzip
// writes may change with Go's version, and the digest must not.
func storedGzip(data []byte) []byte {
	out := []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}
	for block := range slices.Chunk(data, math.MaxUint16) {
		out = append(out, 0)
		out = binary.LittleEndian.AppendUint16(out, uint16(len(block)))
		out = binary.LittleEndian.AppendUint16(out, ^uint16(len(block)))
		out = append(out, block...)
	}
	// An empty block ends the stream.
	out = append(out, 1, 0, 0, 0xff, 0xff)
	out = binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(data))
	return binary.LittleEndian.AppendUint32(out, uint32(len(data)))
}
